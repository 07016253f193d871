/** Benchmarks that need whole processes, which JMH cannot time. */
package io.shmsketch.benchmarks.processes;
