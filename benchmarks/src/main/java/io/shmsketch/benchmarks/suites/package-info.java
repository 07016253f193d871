/** The rows of the benchmarks, in a file for each structure or topic. */
package io.shmsketch.benchmarks.suites;
