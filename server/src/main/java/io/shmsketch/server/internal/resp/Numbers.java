package io.shmsketch.server.internal.resp;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Pattern;

/** Numbers as Redis spells them. */
public final class Numbers {
  public static final String NOT_AN_INTEGER = "ERR value is not an integer or out of range";
  public static final String NOT_A_FLOAT = "ERR value is not a valid float";

  /** The length of the longest {@code long}, with its sign. */
  public static final int MAX_INTEGER_BYTES = 20;

  private static final int MAX_REAL_BYTES = 1024;

  /** A double holds every integer of so many digits. */
  private static final int EXACT_DIGITS = 15;

  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d{1,4})?");

  private Numbers() {}

  public static long integer(Bytes word) {
    return integer(word, NOT_AN_INTEGER);
  }

  /** Reads an integer in its one plain spelling, with no plus sign, space or leading zero. */
  public static long integer(Bytes word, String error) {
    int length = word.length;
    int first = length > 1 && word.at(0) == '-' ? 1 : 0;
    if (length == 0
        || length - first >= MAX_INTEGER_BYTES
        || (length > 1 && word.at(first) == '0')) {
      throw new Refusal(error);
    }
    long magnitude = 0;
    for (int i = first; i != length; i++) { // With < the compiler would unroll so short a loop.
      int digit = word.at(i) - '0';
      if (digit < 0 || digit > 9) {
        throw new Refusal(error);
      }
      magnitude = magnitude * 10 + digit;
    }
    // Too large a number has the wrong sign, since so many digits fit an unsigned long.
    long value = first == 0 ? magnitude : -magnitude;
    if (value < 0 != (first == 1)) {
      throw new Refusal(error);
    }
    return value;
  }

  /** As {@link #integer(Bytes, String)}, from {@code min} to {@code max}. */
  public static long integer(Bytes word, long min, long max, String error) {
    long value = integer(word, error);
    if (value < min || value > max) {
      throw new Refusal(error);
    }
    return value;
  }

  /** Reads a real number or an infinity. A NaN is refused, as is what a double cannot hold. */
  public static double real(Bytes word, String error) {
    double plain = plainReal(word);
    if (!Double.isNaN(plain)) {
      return plain;
    }
    int infinity = infinity(word);
    if (infinity != 0) {
      return infinity * Double.POSITIVE_INFINITY;
    }
    String text = decimalText(word, error);
    double value = Double.parseDouble(text);
    if (Double.isInfinite(value) || (value == 0 && new BigDecimal(text).signum() != 0)) {
      throw new Refusal(error);
    }
    return value;
  }

  /**
   * Quickly reads a few digits with an optional minus and point, and gives NaN for any other word.
   * The digits and the power of ten are exact as doubles, so their quotient is rightly rounded.
   */
  private static double plainReal(Bytes word) {
    int first = word.length > 0 && word.at(0) == '-' ? 1 : 0;
    if (word.length == first || word.length - first > EXACT_DIGITS) {
      return Double.NaN;
    }
    long digits = 0;
    long scale = 0; // It is 0 until the point.
    for (int i = first; i < word.length; i++) {
      int digit = word.at(i) - '0';
      if (digit >= 0 && digit <= 9) {
        digits = digits * 10 + digit;
        scale *= 10;
      } else if (word.at(i) == '.' && scale == 0 && i > first) {
        scale = 1;
      } else {
        return Double.NaN;
      }
    }
    double magnitude = (double) digits / Math.max(1, scale);
    return first == 0 ? magnitude : -magnitude;
  }

  /** Reads a finite real number exactly. */
  public static BigDecimal decimal(Bytes word, String error) {
    return new BigDecimal(decimalText(word, error));
  }

  /** Returns the sign of the infinity that a word spells, or 0 if it spells none. */
  public static int infinity(Bytes word) {
    int sign = word.length == 0 ? 0 : word.at(0);
    Bytes rest = sign == '-' || sign == '+' ? word.from(1) : word;
    return rest.is("INF") || rest.is("INFINITY") ? (sign == '-' ? -1 : 1) : 0;
  }

  /** Spells a real number so that it reads back the same. */
  public static String spell(double value) {
    if (!Double.isFinite(value)) {
      return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
    }
    double magnitude = Math.abs(value);
    if (magnitude < 1e17 && value == Math.rint(value)) {
      return Long.toString((long) value);
    }
    BigDecimal digits = BigDecimal.valueOf(value).stripTrailingZeros();
    return magnitude < 1e17 ? digits.toString().toLowerCase(Locale.ROOT) : scientific(digits);
  }

  /** Writes an integer into an array, and returns where it ends. */
  public static int write(long value, byte[] into, int at) {
    int start = at;
    if (value < 0) {
      into[start++] = '-';
    }
    long negated = value < 0 ? value : -value;
    int end = start + 1;
    for (long rest = negated; rest <= -10; rest /= 10) {
      end++;
    }
    for (int i = end; i != start; negated /= 10) { // With > the compiler would unroll this.
      into[--i] = (byte) ('0' - negated % 10);
    }
    return end;
  }

  private static String scientific(BigDecimal digits) {
    int exponent = digits.precision() - digits.scale() - 1;
    return digits.movePointLeft(exponent).stripTrailingZeros().toPlainString() + "e+" + exponent;
  }

  private static String decimalText(Bytes word, String error) {
    String text = word.length > MAX_REAL_BYTES ? "" : word.toString();
    if (!DECIMAL.matcher(text).matches()) {
      throw new Refusal(error);
    }
    return text;
  }
}
