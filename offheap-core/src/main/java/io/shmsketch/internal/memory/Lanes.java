package io.shmsketch.internal.memory;

/** A word as four 16-bit lanes, lane 0 lowest. */
public final class Lanes {
  public static final int COUNT = 4;

  private static final long ONES = 0x0001_0001_0001_0001L;
  private static final long LOW_BITS = 0x7FFF_7FFF_7FFF_7FFFL;
  private static final long MASK = 0xFFFF;

  private Lanes() {}

  /** Returns a word with the top bit set in each lane that equals {@code value}. */
  public static long equalTo(long word, long value) {
    long difference = word ^ (value * ONES);
    return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
  }

  /** Returns whether a lane of either word equals {@code value}, in fewer steps than finding it. */
  public static boolean eitherHolds(long first, long second, long value) {
    long a = first ^ (value * ONES);
    long b = second ^ (value * ONES);
    return ((((a - ONES) & ~a) | ((b - ONES) & ~b)) & ~LOW_BITS) != 0;
  }

  /** Returns the first lane of a result of {@link #equalTo}. */
  public static int first(long match) {
    return Long.numberOfTrailingZeros(match) / Short.SIZE;
  }

  public static long get(long word, int lane) {
    return (word >>> (lane * Short.SIZE)) & MASK;
  }

  public static long with(long word, int lane, long value) {
    return (word & ~(MASK << (lane * Short.SIZE))) | (value << (lane * Short.SIZE));
  }
}
