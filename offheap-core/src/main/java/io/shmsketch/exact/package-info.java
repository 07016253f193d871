/** Tables that hold their keys and answer exactly: a set, a map, counters and a rate limiter. */
package io.shmsketch.exact;
