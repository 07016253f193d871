package io.shmsketch.internal.kernel.heavyhitters;

/**
 * Keeps an upper bound on a count in fewer than 63 bits, as a floating-point number with an
 * exponent of 6 bits. A <em>code</em> of b bits is the count itself below 2^(b - 5), and from there
 * is rounded up by less than one part in 2^(b - 6). Codes are in the order of their counts.
 */
final class RoundedCounts {
  private static final int EXPONENT_BITS = 6;
  private static final long LOW_HALF = 0xFFFF_FFFFL;

  private RoundedCounts() {}

  static long encode(long count, int bits) {
    int precision = bits - EXPONENT_BITS;
    if (count < 2L << precision) {
      return count;
    }
    int dropped = Long.SIZE - 1 - Long.numberOfLeadingZeros(count) - precision;
    return ((long) dropped << precision) + ((count - 1) >>> dropped) + 1;
  }

  static long decode(long code, int bits) {
    int precision = bits - EXPONENT_BITS;
    if (code < 2L << precision) {
      return code;
    }
    long dropped = (code >>> precision) - 1;
    return dropped + precision >= Long.SIZE - 1
        ? Long.MAX_VALUE
        : (code - (dropped << precision)) << dropped;
  }

  /** Returns a word that has a lap above a code of 32 bits. */
  static long inLap(long lap, long count) {
    return lap << Integer.SIZE | encode(count, Integer.SIZE);
  }

  static boolean isInLap(long lap, long word) {
    return word >>> Integer.SIZE == lap;
  }

  /** Returns the count in a word of {@link #inLap}, which is 0 if the word is of another lap. */
  static long ofLap(long lap, long word) {
    return isInLap(lap, word) ? decode(word & LOW_HALF, Integer.SIZE) : 0;
  }
}
