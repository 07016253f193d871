package io.shmsketch.ordered;

/** Maps doubles to longs that sort the same way, and back. */
final class Scores {
  private Scores() {}

  /** Negative zero becomes zero, since the two are equal. */
  static long encode(double score) {
    if (Double.isNaN(score)) {
      throw new IllegalArgumentException("a score must not be NaN");
    }
    return flip(Double.doubleToRawLongBits(score + 0.0));
  }

  /** Encodes the exclusive end of a range. Positive infinity excludes nothing. */
  static long encodeEnd(double score) {
    return encode(score) + (score == Double.POSITIVE_INFINITY ? 1 : 0);
  }

  static double decode(long score) {
    return Double.longBitsToDouble(flip(score));
  }

  private static long flip(long bits) {
    return bits ^ ((bits >> 63) >>> 1);
  }
}
