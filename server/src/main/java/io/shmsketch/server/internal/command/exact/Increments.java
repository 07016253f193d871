package io.shmsketch.server.internal.command.exact;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.Value;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Atomic additions to a value that is a number in decimal. An absent one counts as 0. */
final class Increments {
  static final String NOT_FINITE = "ERR increment would produce NaN or Infinity";

  private static final int DECIMALS = 17;
  private static final BigDecimal LARGEST = BigDecimal.valueOf(Double.MAX_VALUE);

  private Increments() {}

  /** Returns the sum. The error is for a value that is not an integer. */
  static long add(ExactMap table, Bytes key, long amount, String error) {
    long[] sum = new long[1];
    byte[] digits = new byte[Numbers.MAX_INTEGER_BYTES];
    table.update(key.key(), value -> sum[0] = addTo(value, amount, error, digits));
    return sum[0];
  }

  /** As {@link #add}, inside an update, with an array in which to spell the sum. */
  static long addTo(Value value, long amount, String error, byte[] digits) {
    long sum = sum(value.isPresent() ? Numbers.integer(bytesOf(value), error) : 0, amount);
    value.set(digits, 0, Numbers.write(sum, digits, 0));
    return sum;
  }

  static long sum(long value, long amount) {
    try {
      return Math.addExact(value, amount);
    } catch (ArithmeticException overflow) {
      throw new Refusal("ERR increment or decrement would overflow");
    }
  }

  /** As {@link #add}, for real numbers. The sum is exact to 17 decimal places. */
  static byte[] addReal(ExactMap table, Bytes key, Bytes amountWord, String error) {
    byte[][] text = new byte[1][];
    table.update(
        key.key(),
        value -> {
          BigDecimal old = value.isPresent() ? finite(bytesOf(value), error) : BigDecimal.ZERO;
          BigDecimal sum = old.add(finite(amountWord, Numbers.NOT_A_FLOAT));
          if (sum.abs().compareTo(LARGEST) > 0) {
            throw new Refusal(NOT_FINITE);
          }
          BigDecimal rounded = sum.setScale(DECIMALS, RoundingMode.HALF_EVEN);
          text[0] = rounded.stripTrailingZeros().toPlainString().getBytes(US_ASCII);
          value.set(text[0]);
        });
    return text[0];
  }

  static Bytes bytesOf(Value value) {
    return new Bytes(value.array(), 0, value.length());
  }

  private static BigDecimal finite(Bytes word, String error) {
    if (Numbers.infinity(word) != 0) {
      throw new Refusal(NOT_FINITE);
    }
    return Numbers.decimal(word, error);
  }
}
