package io.shmsketch.cli.report;

import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.Distribution.Bucket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Lays out a distribution as HdrHistogram's percentile table, which existing plotters read. */
public final class PercentileTable {
  /** The rows for each halving of the distance to the 100th percentile. */
  private static final int ROWS_PER_HALF = 5;

  private PercentileTable() {}

  /** Returns the lines of the table, or none if there are no values. */
  public static List<String> lines(Distribution values) {
    List<String> lines = new ArrayList<>();
    if (values.isEmpty()) {
      return lines;
    }
    List<Bucket> buckets = values.buckets();
    String value = "%12." + decimals(buckets) + "f";
    lines.add("       Value     Percentile TotalCount 1/(1-Percentile)");
    lines.add("");
    long total = values.count();
    long seen = 0;
    int row = 0;
    for (Bucket bucket : buckets) {
      seen += bucket.count();
      for (boolean more = true; more && level(row) <= (double) seen / total; row++) {
        double level = level(row);
        lines.add(
            format(value + " %2.12f %10d %14.2f", bucket.value(), level, seen, 1 / (1 - level)));
        more = seen < total && level(row + 1) < 1;
      }
    }
    lines.add(format(value + " %2.12f %10d", values.max(), 1.0, total));
    lines.add(
        format(
            "#[Mean    = " + value + ", StdDeviation   = " + value + "]",
            values.mean(),
            deviation(values, buckets)));
    lines.add(format("#[Max     = " + value + ", Total count    = %12d]", values.max(), total));
    return lines;
  }

  private static double level(int row) {
    double rest = Math.scalb(1.0, -(row / ROWS_PER_HALF));
    return 1 - rest + rest / 2 * (row % ROWS_PER_HALF) / ROWS_PER_HALF;
  }

  /** HdrHistogram prints three, which would show a time in seconds as zero. */
  private static int decimals(List<Bucket> buckets) {
    double smallest = 1;
    for (Bucket bucket : buckets) {
      smallest = bucket.value() == 0 ? smallest : Math.min(smallest, Math.abs(bucket.value()));
    }
    return 3 - (int) Math.floor(Math.log10(smallest));
  }

  private static double deviation(Distribution values, List<Bucket> buckets) {
    double mean = values.mean();
    double root = 0;
    for (Bucket bucket : buckets) { // the squares of the largest values would overflow
      root = Math.hypot(root, (bucket.value() - mean) * Math.sqrt((double) bucket.count()));
    }
    return root / Math.sqrt((double) values.count());
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency
  private static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
