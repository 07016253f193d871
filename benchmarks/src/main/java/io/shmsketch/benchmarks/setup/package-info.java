/** The keys, sizes and files that benchmarks are set up with. */
package io.shmsketch.benchmarks.setup;
