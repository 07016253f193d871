package io.shmsketch;

/**
 * A measurement of a sketch, for monitoring.
 *
 * @param count the keys held, or for a frequency sketch the total weight; may be an estimate
 * @param fill the share of the sketch's cells that are in use, from 0 to 1
 * @param error the current error: a filter's false-positive rate, a frequency sketch's bound on
 *     overcounting as a share of the total, a distinct counter's relative standard error, or 0 for
 *     an exact structure
 * @param health whether the accuracy asked for still holds
 */
public record Statistics(long count, double fill, double error, Health health) {}
