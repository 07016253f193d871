package io.shmsketch.cardinality;

import io.shmsketch.internal.check.Checks;
import java.util.Locale;

/**
 * HyperLogLog registers, a byte each, as both the plain and the windowed sketch use them. The top
 * {@code precision} bits of a hash pick a register, which keeps the highest rank seen: one more
 * than the number of zeros that lead the remaining bits.
 */
final class Registers {
  static final int MIN_PRECISION = 4;
  static final int MAX_PRECISION = 18;
  static final int DEFAULT_PRECISION = 14;

  private static final long TOP_BITS = 0x8080_8080_8080_8080L;

  private Registers() {}

  static int checkPrecision(long precision) {
    return Checks.intInRange("precision", precision, MIN_PRECISION, MAX_PRECISION);
  }

  static int index(long hash, int precision) {
    return (int) (hash >>> -precision);
  }

  static int rank(long hash, int precision) {
    return Long.numberOfLeadingZeros((hash << precision) | (1L << (precision - 1))) + 1;
  }

  static int maxRank(int precision) {
    return Long.SIZE - precision + 1;
  }

  static int get(long word, int lane) {
    return (int) (word >>> (lane * Byte.SIZE)) & 0xFF;
  }

  /** Returns a word that holds one rank, and zeros. */
  static long only(int lane, int rank) {
    return (long) rank << (lane * Byte.SIZE);
  }

  /** Returns the greater of each pair of registers, which are below 128. */
  static long max(long a, long b) {
    long aWins = ((((a | TOP_BITS) - b) & TOP_BITS) >>> 7) * 0xFF;
    return (a & aWins) | (b & ~aWins);
  }

  static double standardError(int precision) {
    double factor = precision <= 6 ? 1.11 : 1.04; // few registers are a little worse than the limit
    return factor / Math.sqrt(1 << precision);
  }

  static String accuracy(int precision) {
    return String.format(Locale.ROOT, "a standard error of %.2f%%", 100 * standardError(precision));
  }
}
