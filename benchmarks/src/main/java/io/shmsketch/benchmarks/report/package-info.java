/** Results and goals, and the tables and chart that are made from them. */
package io.shmsketch.benchmarks.report;
