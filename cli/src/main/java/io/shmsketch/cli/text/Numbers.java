package io.shmsketch.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads and prints numbers as people write them, such as {@code 10M} or {@code 1e-9}. Text that is
 * not such a number gives an {@link IllegalArgumentException} that quotes it.
 */
public final class Numbers {
  static final int MAX_CHARS = 400;

  /** These are apart because they are slow to compile, and plain digits need none of them. */
  private static final class Forms {
    private static final String DIGITS = "[0-9]+(?:_[0-9]+)*";
    private static final String EXPONENT = "[eE][+-]?[0-9]{1,3}";

    // Other fractions than .0 need an exponent or a suffix, since 1.000 is a thousand to many
    // people.
    static final Pattern INTEGER =
        Pattern.compile(
            "[+-]?" + DIGITS + "(?:\\.00?|(?:\\.[0-9]+)?(?:" + EXPONENT + "|[kKMGT]))?");
    static final Pattern REAL =
        Pattern.compile(
            "[+-]?(?:" + DIGITS + "(?:\\.[0-9]*)?|\\.[0-9]+)(?:" + EXPONENT + "|[kKMGT])?");
    static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(?:inity)?");
    static final Pattern DURATION = Pattern.compile("([0-9]{1,9})(ms|s|m|h|d)");
    static final Map<String, Long> UNIT_MILLIS =
        Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  }

  /** A double holds any number of so many digits, and any power of ten up to it, exactly. */
  private static final int EXACT_DIGITS = 15;

  private static final double[] POWERS_OF_TEN = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
  };

  /** So many digits always fit a {@code long}. */
  private static final int LONG_DIGITS = 18;

  private Numbers() {}

  /** As {@link #integer(String)}. A few plain digits are read without making a string. */
  public static long integer(byte[] bytes, int from, int to) {
    long value = shortInteger(bytes, from, to);
    return value != Long.MIN_VALUE ? value : spelledInteger(Bytes.text(bytes, from, to));
  }

  /** As {@link #plainInteger(String)}. */
  public static long plainInteger(byte[] bytes, int from, int to) {
    long value = shortInteger(bytes, from, to);
    return value != Long.MIN_VALUE ? value : plainInteger(Bytes.text(bytes, from, to));
  }

  /** As {@link #real(String)}. */
  public static double real(byte[] bytes, int from, int to) {
    double value = plainReal(bytes, from, to);
    return Double.isFinite(value) ? value : real(Bytes.text(bytes, from, to));
  }

  /** As {@link #score(String)}. */
  public static double score(byte[] bytes, int from, int to) {
    double value = plainReal(bytes, from, to);
    return Math.abs(value) < 0x1p53 ? value : score(Bytes.text(bytes, from, to));
  }

  /** Returns the value of a minus sign and a few digits, or the lowest long for anything else. */
  private static long shortInteger(byte[] bytes, int from, int to) {
    int first = from < to && bytes[from] == '-' ? from + 1 : from;
    long value = 0;
    int at = first;
    while (at < to && at < first + LONG_DIGITS && Bytes.isDigit(bytes[at])) {
      value = 10 * value + (bytes[at++] - '0');
    }
    return at < to || at == first ? Long.MIN_VALUE : first > from ? -value : value;
  }

  /**
   * Reads a number as programs print one, such as -1.5 or 2e-3, and returns NaN for anything else.
   * Spaces around it are ignored.
   */
  public static double plainReal(byte[] bytes, int from, int to) {
    int end = Bytes.endOfText(bytes, from, to);
    int at = from;
    while (at < end && bytes[at] == ' ') {
      at++;
    }
    boolean negative = at < end && bytes[at] == '-';
    at += negative || (at < end && bytes[at] == '+') ? 1 : 0;
    long mantissa = 0;
    int digits = 0;
    int beforePoint = -1;
    for (; at < end; at++) {
      if (Bytes.isDigit(bytes[at])) {
        mantissa = 10 * mantissa + (bytes[at] - '0');
        digits++;
      } else if (bytes[at] == '.' && beforePoint < 0) {
        beforePoint = digits;
      } else {
        break;
      }
    }
    if (digits == 0 || digits > MAX_CHARS || (at < end && !isExponent(bytes, at, end))) {
      return Double.NaN;
    }
    if (at < end || digits > EXACT_DIGITS) {
      return Double.parseDouble(Bytes.text(bytes, from, end)) + 0.0;
    }
    // Both operands are exact, so the division rounds correctly.
    double value = (double) (negative ? -mantissa : mantissa);
    return beforePoint < 0 ? value : value / POWERS_OF_TEN[digits - beforePoint];
  }

  static boolean isExponent(byte[] bytes, int from, int to) {
    int first =
        from + 1 < to && (bytes[from + 1] == '-' || bytes[from + 1] == '+') ? from + 2 : from + 1;
    int at = first;
    while (at < to && Bytes.isDigit(bytes[at])) {
      at++;
    }
    return (bytes[from] == 'e' || bytes[from] == 'E') && at == to && at > first && at <= first + 3;
  }

  /** Reads 10000000, 10_000_000, 1e7 or 10M. */
  public static long integer(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return integer(bytes, 0, bytes.length);
  }

  private static long spelledInteger(String text) {
    try {
      return decimal(text, Forms.INTEGER, "a whole number such as 10000, 1e4 or 10k")
          .longValueExact();
    } catch (ArithmeticException e) {
      throw notA("a whole number of 64 bits", text);
    }
  }

  /**
   * Reads digits and a sign only. An id that a spreadsheet turned into 1.2E+15 is no longer the id.
   */
  public static long plainInteger(String text) {
    try {
      return Long.parseLong(text.strip());
    } catch (NumberFormatException e) {
      throw notA("a decimal integer of 64 bits", text);
    }
  }

  /** Reads a decimal number or an infinity, and rounds it to the nearest double. */
  public static double real(String text) {
    if (Forms.INFINITY.matcher(text.strip()).matches()) {
      return text.contains("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }
    double value = Double.parseDouble(realDecimal(text).toString());
    if (Double.isInfinite(value)) {
      throw notA("a number that fits a double", text);
    }
    return value;
  }

  /**
   * Reads a score. A fraction is rounded, but a whole number may be an id or a time in nanoseconds,
   * so one that a double cannot hold is refused.
   */
  public static double score(String text) {
    double value = real(text);
    if (roundingOfWhole(text, value) != 0) {
      throw notA(
          "a whole number that a score can hold exactly; above 2^53 a double has gaps", text);
    }
    return value;
  }

  /**
   * Reads an end of a half-open range of scores. A whole number that a double cannot hold is
   * rounded up, which leaves every score on the same side of it.
   */
  public static double scoreBound(String text) {
    double value = real(text);
    return roundingOfWhole(text, value) < 0 ? Math.nextUp(value) : value;
  }

  /** Returns the sign of {@code value - text} if the text is a whole number, and otherwise 0. */
  private static int roundingOfWhole(String text, double value) {
    if (Math.abs(value) < 0x1p53 || Double.isInfinite(value)) {
      return 0;
    }
    BigDecimal written = realDecimal(text).stripTrailingZeros();
    return written.scale() > 0 ? 0 : new BigDecimal(value).compareTo(written);
  }

  /** Returns {@code value} if it is from {@code min} to {@code max} inclusive. */
  public static long inRange(String name, long value, long min, long max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          "%s must be from %s to %s, not %s".formatted(name, min, max, value));
    }
    return value;
  }

  /** Reads 500ms, 60s, 10m, 2h or 1d, as milliseconds. */
  public static long millis(String text) {
    Matcher parts = Forms.DURATION.matcher(text);
    if (!parts.matches()) {
      throw notA("a duration such as 60s, 10m, 2h or 1d", text);
    }
    return Objects.requireNonNull(Forms.UNIT_MILLIS.get(parts.group(2)))
        * Long.parseLong(parts.group(1));
  }

  /** Prints a number so that it reads back exactly, a whole one as its own digits. */
  public static String print(double value) {
    if (Double.isInfinite(value)) {
      return value > 0 ? "inf" : "-inf";
    }
    return print(value == Math.rint(value) ? new BigDecimal(value) : BigDecimal.valueOf(value));
  }

  /** As {@link #print(double)}. */
  public static String print(BigDecimal value) {
    BigDecimal shortest = value.stripTrailingZeros();
    return shortest.scale() <= 0 ? shortest.toPlainString() : shortest.toString().replace('E', 'e');
  }

  /** Prints a count for people, such as 1,234,567. */
  public static String grouped(long count) {
    StringBuilder digits = new StringBuilder(Long.toString(count));
    for (int at = digits.length() - 3; at > 0; at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  /** Prints a share with one decimal, such as 12.5%. */
  public static String percent(double share) {
    long tenths = Math.round(1000 * share);
    return tenths / 10 + "." + tenths % 10 + "%";
  }

  /** Prints a size in binary units, such as 1.5 MiB. */
  public static String bytes(long count) {
    int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(count | 1)) / 10;
    return unit == 0
        ? count + " B"
        : String.format(
            Locale.US,
            "%.1f %ciB",
            Math.scalb((double) count, -10 * unit),
            "KMGT".charAt(unit - 1));
  }

  private static BigDecimal realDecimal(String text) {
    return decimal(text, Forms.REAL, "a number such as 0.01 or 1e-9");
  }

  private static BigDecimal decimal(String text, Pattern form, String expected) {
    String number = text.strip();
    if (number.length() > MAX_CHARS || !form.matcher(number).matches()) {
      throw notA(expected, text);
    }
    int suffix = "KMGT".indexOf(Character.toUpperCase(number.charAt(number.length() - 1))) + 1;
    String digits = number.substring(0, number.length() - (suffix > 0 ? 1 : 0)).replace("_", "");
    return new BigDecimal(digits).scaleByPowerOfTen(3 * suffix);
  }

  private static IllegalArgumentException notA(String expected, String text) {
    String shown = text.length() > 40 ? text.substring(0, 40) + "..." : text;
    return new IllegalArgumentException("'" + shown + "' is not " + expected);
  }
}
