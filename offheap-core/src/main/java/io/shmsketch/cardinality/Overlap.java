package io.shmsketch.cardinality;

/**
 * How the distinct keys of two sketches divide.
 *
 * @param both the intersection
 * @param onlyFirst the keys of the first sketch that the second lacks
 * @param onlySecond the keys of the second sketch that the first lacks
 */
public record Overlap(Estimate both, Estimate onlyFirst, Estimate onlySecond) {
  /**
   * A number of keys. Its error depends on the sizes of both sets, so the bounds of a small part of
   * large sets are far apart.
   *
   * @param value the most likely number
   * @param lowerBound the truth is at least this, with the confidence asked for
   * @param upperBound the truth is at most this, with the confidence asked for
   */
  public record Estimate(long value, long lowerBound, long upperBound) {}
}
