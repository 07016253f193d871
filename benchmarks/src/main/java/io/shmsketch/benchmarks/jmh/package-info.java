/** Runs cases under JMH. */
package io.shmsketch.benchmarks.jmh;
