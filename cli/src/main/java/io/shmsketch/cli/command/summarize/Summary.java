package io.shmsketch.cli.command.summarize;

import io.shmsketch.quantile.Distribution;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code summarize} found.
 *
 * @param distinctError the relative standard error of {@code distinct}, or 0 if it is exact
 * @param top the most frequent of the keys that were surely seen more than {@code noise} times
 * @param noise how often a key may have been seen without standing out, or 0 if counts are exact
 * @param numeric the keys that are numbers, or null unless most are
 */
record Summary(
    long records,
    long distinct,
    double distinctError,
    List<Frequent> top,
    long noise,
    @Nullable Numeric numeric) {
  static final double QUANTILE_ERROR = 0.002;

  /**
   * A key whose true count is from {@code count - error} to {@code count}. The better is greater.
   */
  @SuppressWarnings("ArrayRecordComponent") // these are only ordered and printed
  record Frequent(byte[] key, long count, long error) implements Comparable<Frequent> {
    @Override
    public int compareTo(Frequent other) {
      return count != other.count
          ? Long.compare(count, other.count)
          : Arrays.compareUnsigned(other.key, key);
    }
  }

  /**
   * The distribution of the numbers, and its exact ends.
   *
   * @param others how many keys are neither empty nor numbers
   * @param example one of those
   */
  record Numeric(Distribution values, double min, double max, long others, String example) {
    private static final double[] INNER_QUANTILES = {0.25, 0.5, 0.75, 0.9, 0.99, 0.999};

    /** Returns values by quantile, from 0 to 1. */
    Map<Double, Double> quantiles() {
      Map<Double, Double> quantiles = new LinkedHashMap<>();
      quantiles.put(0.0, min);
      for (double q : INNER_QUANTILES) {
        quantiles.put(q, Math.max(min, Math.min(max, shorten(values.quantile(q)))));
      }
      quantiles.put(1.0, max);
      return quantiles;
    }

    /**
     * The sketch rounds in binary, which turns 0.1 into 0.09998. It uses only half of the error, so
     * the other half can go to dropping digits.
     */
    private static double shorten(double value) {
      for (int digits = 1; ; digits++) {
        double shorter = new BigDecimal(value).round(new MathContext(digits)).doubleValue();
        boolean small = value == Math.rint(value) && Math.abs(value) <= 2 / QUANTILE_ERROR;
        if (Math.abs(shorter - value) <= (small ? 0 : Math.abs(value) * QUANTILE_ERROR * 0.499)) {
          return shorter;
        }
      }
    }
  }
}
