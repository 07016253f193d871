package io.shmsketch.cli;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Numbers as people write them. Errors are {@link IllegalArgumentException}s that quote the text.
 */
final class Numbers {
  private static final String DIGITS = "[0-9]+(?:_[0-9]+)*";
  private static final String EXPONENT = "[eE][+-]?[0-9]{1,3}";
  private static final int MAX_CHARS = 400;

  // Other fractions than .0 need an exponent or a suffix, since 1.000 is a thousand to many people.
  private static final Pattern INTEGER =
      Pattern.compile("[+-]?" + DIGITS + "(?:\\.00?|(?:\\.[0-9]+)?(?:" + EXPONENT + "|[kKMGT]))?");
  private static final Pattern REAL =
      Pattern.compile(
          "[+-]?(?:" + DIGITS + "(?:\\.[0-9]*)?|\\.[0-9]+)(?:" + EXPONENT + "|[kKMGT])?");
  private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(?:inity)?");
  private static final Pattern DURATION = Pattern.compile("([0-9]{1,9})(ms|s|m|h|d)");
  private static final Map<String, TimeUnit> UNITS =
      Map.of(
          "ms",
          TimeUnit.MILLISECONDS,
          "s",
          TimeUnit.SECONDS,
          "m",
          TimeUnit.MINUTES,
          "h",
          TimeUnit.HOURS,
          "d",
          TimeUnit.DAYS);

  private Numbers() {}

  /** Reads 10000000, 10_000_000, 1e7 or 10M. */
  static long integer(String text) {
    try {
      return decimal(text, INTEGER, "a whole number such as 10000, 1e4 or 10k").longValueExact();
    } catch (ArithmeticException e) {
      throw notA("a whole number of 64 bits", text);
    }
  }

  /**
   * Reads digits and a sign only. An id that a spreadsheet turned into 1.2E+15 is no longer the id.
   */
  static long plainInteger(String text) {
    try {
      return Long.parseLong(text.strip());
    } catch (NumberFormatException e) {
      throw notA("a decimal integer of 64 bits", text);
    }
  }

  static double real(String text) {
    if (INFINITY.matcher(text.strip()).matches()) {
      return text.contains("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }
    double value =
        Double.parseDouble(decimal(text, REAL, "a number such as 0.01 or 1e-9").toString());
    if (Double.isInfinite(value)) {
      throw notA("a number that fits a double", text);
    }
    return value;
  }

  /** Reads 500ms, 60s, 10m, 2h or 1d, as milliseconds. */
  static long millis(String text) {
    Matcher parts = DURATION.matcher(text);
    if (!parts.matches()) {
      throw notA("a duration such as 60s, 10m, 2h or 1d", text);
    }
    return Objects.requireNonNull(UNITS.get(parts.group(2)))
        .toMillis(Long.parseLong(parts.group(1)));
  }

  /** Prints a number so that it reads back exactly, a whole one without a fraction. */
  static String print(double value) {
    if (Double.isInfinite(value)) {
      return value > 0 ? "inf" : "-inf";
    }
    BigDecimal decimal = BigDecimal.valueOf(value).stripTrailingZeros();
    return decimal.scale() <= 0 ? decimal.toPlainString() : decimal.toString().replace('E', 'e');
  }

  static String bytes(long count) {
    int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(count | 1)) / 10;
    return unit == 0
        ? count + " B"
        : String.format(
            Locale.ROOT,
            "%.1f %ciB",
            Math.scalb((double) count, -10 * unit),
            "KMGT".charAt(unit - 1));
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
    return new IllegalArgumentException(
        "'" + shown.replaceAll("\\p{Cc}", " ") + "' is not " + expected);
  }
}
