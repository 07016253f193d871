package io.shmsketch.benchmarks.report;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** Saves a distribution of times as a row of a table. */
public final class Percentiles {
  private static final List<String> COLUMNS = List.of("50", "99", "99.9", "99.99");

  private Percentiles() {}

  /** Returns an empty histogram for nanoseconds, which makes no garbage as it records. */
  public static Histogram histogram() {
    return new Histogram(TimeUnit.MINUTES.toNanos(1), 3);
  }

  /** Saves the percentiles in microseconds. */
  public static void save(String table, String row, Histogram nanos) {
    for (String column : COLUMNS) {
      Results.save(
          table,
          row,
          "p" + column,
          (double) nanos.getValueAtPercentile(Double.parseDouble(column)) / 1e3);
    }
    Results.save(table, row, "maximum", (double) nanos.getMaxValue() / 1e3);
  }
}
