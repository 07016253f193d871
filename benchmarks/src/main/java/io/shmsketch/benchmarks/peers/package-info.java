/**
 * Adapters that give other libraries' structures, and this one's, a common shape to be timed in.
 */
package io.shmsketch.benchmarks.peers;
