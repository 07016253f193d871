package io.shmsketch.cli.command.summarize;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.function.IntFunction;

/** Some distinct numbers in ascending order, and how often each came. */
final class Spread {
  /** For each number, the count of it and of all before it. */
  private final long[] totals;

  /** A report needs only a few of the numbers, so they are made on demand. */
  private final IntFunction<BigDecimal> values;

  /** Takes over an array of counts, and a way to get the number that has each of them. */
  Spread(long[] counts, IntFunction<BigDecimal> values) {
    for (int i = 1; i < counts.length; i++) {
      counts[i] += counts[i - 1];
    }
    this.totals = counts;
    this.values = values;
  }

  static Spread of(SortedMap<BigDecimal, Long> counts) {
    return new Spread(
        counts.values().stream().mapToLong(count -> count).toArray(),
        List.copyOf(counts.keySet())::get);
  }

  long count() {
    return totals[totals.length - 1];
  }

  /** Returns the number at a place in the sorted input, counted from 1. */
  BigDecimal atRank(long rank) {
    int index = Arrays.binarySearch(totals, rank);
    return values.apply(index < 0 ? ~index : index);
  }

  /** Returns the lowest number above the lowest, or else that one. */
  BigDecimal second() {
    return values.apply(Math.min(1, totals.length - 1));
  }

  long countBelow(BigDecimal limit) {
    int low = 0;
    for (int high = totals.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (values.apply(middle).compareTo(limit) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low == 0 ? 0 : totals[low - 1];
  }
}
