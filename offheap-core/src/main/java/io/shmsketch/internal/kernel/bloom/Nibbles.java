package io.shmsketch.internal.kernel.bloom;

/**
 * Arithmetic on a word as sixteen 4-bit counters, all at once. A counter stops at 15. A set of
 * counters is given as a word that has the lowest bit of each.
 */
public final class Nibbles {
  public static final int COUNT = 16;
  public static final int MAX = 15;

  private static final long ONES = 0x1111_1111_1111_1111L;
  private static final long TOP_BITS = ONES << 3;

  private Nibbles() {}

  public static long nonZero(long word) {
    long pairs = word | (word >>> 2);
    return (pairs | (pairs >>> 1)) & ONES;
  }

  /** A saturated counter has lost count, so it is never changed again. */
  public static long increment(long word, long counters) {
    return word + (counters & nonZero(~word));
  }

  public static long decrement(long word, long counters) {
    return word - (counters & nonZero(~word) & nonZero(word));
  }

  public static long sum(long a, long b) {
    long low = (a & ~TOP_BITS) + (b & ~TOP_BITS);
    long overflow = ((a & b) | ((a ^ b) & low)) & TOP_BITS;
    return (low ^ ((a ^ b) & TOP_BITS)) | ((overflow >>> 3) * MAX);
  }

  public static int least(long word, long counters) {
    int least = MAX;
    for (long rest = counters; rest != 0; rest &= rest - 1) {
      least = Math.min(least, (int) (word >>> Long.numberOfTrailingZeros(rest)) & MAX);
    }
    return least;
  }
}
