package io.shmsketch.internal.kernel.sortedset;

/**
 * A skip list orders by {@code long}, and a sorted set has {@code double} scores. This maps each
 * score to a {@code long} that sorts the same way, and back.
 */
public final class Scores {
  private Scores() {}

  /** Negative zero becomes zero, since the two are equal. */
  public static long encode(double score) {
    if (Double.isNaN(score)) {
      throw new IllegalArgumentException("a score must not be NaN");
    }
    return flip(Double.doubleToRawLongBits(score + 0.0));
  }

  /** Encodes the exclusive end of a range. Positive infinity excludes nothing. */
  public static long encodeEnd(double score) {
    return encode(score) + (score == Double.POSITIVE_INFINITY ? 1 : 0);
  }

  public static double decode(long score) {
    return Double.longBitsToDouble(flip(score));
  }

  private static long flip(long bits) {
    return bits ^ ((bits >> 63) >>> 1);
  }
}
