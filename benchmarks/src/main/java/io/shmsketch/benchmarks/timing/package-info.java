/** What a benchmark is made of: suites of cases, and the loops that they time. */
package io.shmsketch.benchmarks.timing;
