/** Tables that hold their keys, and so answer exactly: a set, counters and a rate limiter. */
package io.shmsketch.exact;
