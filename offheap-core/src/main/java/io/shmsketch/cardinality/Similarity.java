package io.shmsketch.cardinality;

/**
 * The Jaccard similarity of two sets: the share of the keys in either that are in both. It is 0 if
 * they have no key in common, and 1 if they are equal, as two empty sets are.
 *
 * @param value the most likely share
 * @param lowerBound the truth is at least this, with the confidence asked for
 * @param upperBound the truth is at most this, with the confidence asked for
 */
public record Similarity(double value, double lowerBound, double upperBound) {}
