package io.shmsketch.internal.counting;

/** Arithmetic on counts, which are never negative and stop at {@link Long#MAX_VALUE}. */
public final class Counts {
  private Counts() {}

  public static long plus(long a, long b) {
    return clamp(a + b);
  }

  /** Reads a sum that has passed the limit, and so turned negative, as the limit. */
  public static long clamp(long sum) {
    return (sum | (sum >> 63)) & Long.MAX_VALUE;
  }

  /**
   * Returns the lower of a count and a counter, which may have passed the limit. Branch-free,
   * because which row is lowest cannot be predicted.
   */
  public static long lower(long count, long counter) {
    long difference = counter - count;
    return count + (difference & ((difference & ~counter) >> 63));
  }

  /** Returns {@code share * total}, rounded up. */
  public static long share(double share, long total) {
    return (long) Math.ceil(share * (double) total);
  }
}
