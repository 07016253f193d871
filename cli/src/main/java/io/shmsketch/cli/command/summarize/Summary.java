package io.shmsketch.cli.command.summarize;

import java.math.BigDecimal;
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
  Summary withoutNumbers() {
    return new Summary(records, distinct, distinctError, top, noise, null);
  }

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

    /** Compares this with a key that has not been copied yet. */
    boolean losesTo(long otherCount, byte[] bytes, int from, int to) {
      return count != otherCount
          ? count < otherCount
          : Arrays.compareUnsigned(bytes, from, to, key, 0, key.length) < 0;
    }
  }

  /**
   * The distribution of the numbers, and its exact ends.
   *
   * @param resolution 0 if the spread is exact, or else N if its numbers are within one part in N
   * @param others how many keys are neither empty nor numbers
   * @param example one of those
   */
  record Numeric(
      Spread spread, BigDecimal min, BigDecimal max, long resolution, long others, String example) {
    private static final int[] THOUSANDTHS = {0, 250, 500, 750, 900, 990, 999, 1000};

    /** Returns values by quantile, from 0 to 1. */
    Map<Double, BigDecimal> quantiles() {
      Map<Double, BigDecimal> quantiles = new LinkedHashMap<>();
      for (int thousandths : THOUSANDTHS) {
        quantiles.put(thousandths / 1000.0, quantile(thousandths));
      }
      return quantiles;
    }

    /** Returns the least number that so many thousandths of the numbers do not exceed. */
    BigDecimal quantile(int thousandths) {
      if (thousandths == 0 || thousandths == 1000) {
        return thousandths == 0 ? min : max;
      }
      return spread.atRank((spread.count() * thousandths + 999) / 1000);
    }
  }
}
