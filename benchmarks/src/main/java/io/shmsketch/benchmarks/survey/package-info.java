/** Times every method of every structure in one JVM. */
package io.shmsketch.benchmarks.survey;
