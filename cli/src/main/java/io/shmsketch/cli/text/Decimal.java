package io.shmsketch.cli.text;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * A reusable holder of a number exactly as it was written, where a {@code double} would round an id
 * or a time in nanoseconds. The number is its <em>decade</em>, which stands for its sign and its
 * power of ten, and its first 19 significant digits. Only a longer one needs an allocation.
 */
public final class Decimal {
  /** Decades run from the negative of this to this, in the order of their numbers. Zero has 0. */
  private static final int MAX_DECADE = 617;

  /** The decade of the numbers from 1 to 9.99. The others span the range of a {@code double}. */
  private static final int DECADE_OF_ONE = 309;

  private static final int DIGITS = 19;
  private static final long[] POWERS_OF_TEN = new long[DIGITS];

  static {
    POWERS_OF_TEN[0] = 1;
    for (int i = 1; i < DIGITS; i++) {
      POWERS_OF_TEN[i] = 10 * POWERS_OF_TEN[i - 1];
    }
  }

  private int decade;
  private long digits;
  private @Nullable BigDecimal longForm;

  /**
   * Reads a number as programs print one, such as -1.5 or 2e-3, without the spaces around it.
   * Returns false for anything else.
   */
  public boolean read(byte[] bytes, int from, int to) {
    int end = Bytes.endOfText(bytes, from, to);
    int at = from;
    while (at < end && bytes[at] == ' ') {
      at++;
    }
    boolean negative = at < end && bytes[at] == '-';
    int first = at + (negative || (at < end && bytes[at] == '+') ? 1 : 0);
    long value = 0;
    int significant = 0;
    int point = -1;
    boolean hasMore = false;
    for (at = first; at < end; at++) {
      int digit = bytes[at] - '0';
      if (digit >= 0 && digit <= 9) {
        value = significant < DIGITS ? 10 * value + digit : value;
        hasMore |= significant >= DIGITS && digit != 0;
        significant += value == 0 ? 0 : 1;
      } else if (bytes[at] == '.' && point < 0) {
        point = at;
      } else {
        break;
      }
    }
    int written = at - first - (point < 0 ? 0 : 1);
    if (written == 0
        || written > Numbers.MAX_CHARS
        || (at < end && !Numbers.isExponent(bytes, at, end))) {
      return false;
    }
    int exponent = at < end ? Integer.parseInt(Bytes.text(bytes, at + 1, end)) : 0;
    int magnitude = DECADE_OF_ONE + exponent + significant - 1 - (point < 0 ? 0 : at - point - 1);
    decade = value == 0 ? 0 : negative ? -magnitude : magnitude;
    digits = value == 0 ? 0 : value * POWERS_OF_TEN[Math.max(0, DIGITS - significant)];
    longForm = hasMore ? new BigDecimal(Bytes.text(bytes, from, end).strip()) : null;
    return value == 0 || (magnitude > 0 && magnitude <= MAX_DECADE);
  }

  public int decade() {
    return decade;
  }

  /** Returns the first 19 significant digits, padded with zeros, as an unsigned number. */
  public long digits() {
    return digits;
  }

  /** Returns whether the number has more significant digits than {@link #digits} holds. */
  public boolean isLong() {
    return longForm != null;
  }

  public void set(Decimal other) {
    decade = other.decade;
    digits = other.digits;
    longForm = other.longForm;
  }

  public boolean isLessThan(Decimal other) {
    if (decade != other.decade) {
      return decade < other.decade;
    }
    if (digits != other.digits) {
      return (Long.compareUnsigned(digits, other.digits) < 0) == (decade > 0);
    }
    return (isLong() || other.isLong()) && value().compareTo(other.value()) < 0;
  }

  public BigDecimal value() {
    return longForm != null ? longForm : value(decade, digits);
  }

  /** Returns the number that has a decade and exactly these digits. */
  public static BigDecimal value(int decade, long digits) {
    BigInteger magnitude = new BigInteger(Long.toUnsignedString(digits));
    return new BigDecimal(
        decade < 0 ? magnitude.negate() : magnitude, DECADE_OF_ONE + DIGITS - 1 - Math.abs(decade));
  }
}
