package io.shmsketch.internal.kernel.hll;

import io.shmsketch.internal.check.Checks;
import java.util.Locale;

/**
 * The arithmetic of HyperLogLog registers, which are a byte each. The top {@code precision} bits of
 * a key's hash pick a register. The key's <em>rank</em> is one more than the number of zeros that
 * lead the remaining bits, and the register keeps the highest rank that it has seen. High ranks are
 * rare, so they are evidence of many keys. A <em>lane</em> is a register's place within a word.
 */
public final class Registers {
  public static final int MIN_PRECISION = 4;
  public static final int MAX_PRECISION = 18;
  public static final int DEFAULT_PRECISION = 14;

  private static final long TOP_BITS = 0x8080_8080_8080_8080L;

  private Registers() {}

  public static int checkPrecision(long precision) {
    return Checks.intInRange("precision", precision, MIN_PRECISION, MAX_PRECISION);
  }

  public static int index(long hash, int precision) {
    return (int) (hash >>> -precision);
  }

  public static int rank(long hash, int precision) {
    return Long.numberOfLeadingZeros((hash << precision) | (1L << (precision - 1))) + 1;
  }

  public static int maxRank(int precision) {
    return Long.SIZE - precision + 1;
  }

  public static int get(long word, int lane) {
    return (int) (word >>> (lane * Byte.SIZE)) & 0xFF;
  }

  /** Returns a word that holds one rank, and zeros. */
  public static long only(int lane, int rank) {
    return (long) rank << (lane * Byte.SIZE);
  }

  /** Returns the greater of each pair of registers, which are below 128. */
  public static long max(long a, long b) {
    long difference = (a | TOP_BITS) - b;
    long aWins = difference & TOP_BITS;
    return b + (difference & (aWins - (aWins >>> 7)));
  }

  public static double standardError(int precision) {
    double factor = precision <= 6 ? 1.11 : 1.04; // few registers are a little worse than the limit
    return factor / Math.sqrt(1 << precision);
  }

  public static String accuracy(int precision) {
    return String.format(Locale.ROOT, "a standard error of %.2f%%", 100 * standardError(precision));
  }
}
