/** Sketches of the distribution of numbers, such as latencies, with a bounded relative error. */
package io.shmsketch.quantile;
