package io.shmsketch.cli.report;

import io.shmsketch.cli.text.Numbers;
import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.Distribution.Bucket;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** A table for the terminal, in which each row has a count, its share, a bar and a label. */
public final class Chart {
  private static final int BAR_WIDTH = 30;
  private static final int MAX_BINS = 12;
  private static final int[] ROUND_DIGITS = {1, 2, 5};

  private record Row(String amount, long count, String label) {}

  private final String amountTitle;
  private final String labelTitle;
  private final long total;
  private final List<Row> rows = new ArrayList<>();

  public Chart(String amountTitle, String labelTitle, long total) {
    this.amountTitle = amountTitle;
    this.labelTitle = labelTitle;
    this.total = total;
  }

  /** Adds a row, with its count also as the text to show. */
  public void add(String amount, long count, String label) {
    rows.add(new Row(amount, count, label));
  }

  @Override
  public String toString() {
    int width = amountTitle.length();
    long most = 1;
    for (Row row : rows) {
      width = Math.max(width, row.amount.length());
      most = Math.max(most, row.count);
    }
    StringBuilder text = new StringBuilder(line(width, amountTitle, "SHARE", 0, labelTitle));
    for (Row row : rows) {
      int bar = (int) Math.ceil(BAR_WIDTH * ((double) row.count / most));
      String share = Numbers.percent((double) row.count / total);
      text.append(line(width, row.amount, share, bar, row.label));
    }
    return text.toString();
  }

  private static String line(int width, String amount, String share, int bar, String label) {
    return alignRight(amount, width)
        + alignRight(share, 8)
        + "  "
        + "#".repeat(bar)
        + " ".repeat(BAR_WIDTH - bar + 2)
        + label
        + "\n";
  }

  private static String alignRight(String text, int width) {
    return " ".repeat(Math.max(0, width - text.length())) + text;
  }

  /** Lays out values by quantile as two lines: the names, such as p99, above the values. */
  public static String quantiles(Map<Double, Double> values) {
    return quantiles(values, Numbers::print);
  }

  /** As {@link #quantiles(Map)}, for values that are spelled by a function. */
  public static <V> String quantiles(Map<Double, V> values, Function<V, String> speller) {
    StringBuilder names = new StringBuilder();
    StringBuilder numbers = new StringBuilder();
    values.forEach(
        (q, value) -> {
          String percentile = BigDecimal.valueOf(q).movePointRight(2).toPlainString();
          String name = q == 0 ? "MIN" : q == 1 ? "MAX" : "P" + percentile;
          String number = speller.apply(value);
          int width = Math.max(name.length(), number.length()) + (names.isEmpty() ? 0 : 3);
          names.append(alignRight(name, width));
          numbers.append(alignRight(number, width));
        });
    return names + "\n" + numbers + "\n";
  }

  /** Draws how many of some values lie between round numbers. There must be at least one value. */
  public static String histogram(Distribution values) {
    List<Bucket> buckets = values.buckets();
    // Rounding may have put a value that equals an edge just under it, so a bucket goes by its top.
    // Bins narrower than a hundredth of the values would show only the sketch's own rounding.
    return histogram(
        topOf(buckets.get(0)),
        topOf(buckets.get(Math.min(1, buckets.size() - 1))),
        topOf(buckets.get(buckets.size() - 1)),
        0.01,
        edge -> {
          long count = 0;
          for (Bucket bucket : buckets) {
            count += topOf(bucket).compareTo(edge) < 0 ? bucket.count() : 0;
          }
          return count;
        });
  }

  private static BigDecimal topOf(Bucket bucket) {
    return BigDecimal.valueOf(bucket.value() == 0 ? 0 : Math.min(Double.MAX_VALUE, bucket.high()));
  }

  /**
   * Draws how many of some values lie between round numbers.
   *
   * @param second the lowest value above {@code min}, if there is one
   * @param narrowest the least width of a bin, as a share of the highest value
   * @param below counts the values under a number
   */
  public static String histogram(
      BigDecimal min,
      BigDecimal second,
      BigDecimal max,
      double narrowest,
      ToLongFunction<BigDecimal> below) {
    // Latencies and sizes span several powers of ten, so such values get bins that grow.
    BigDecimal least = min.signum() == 0 ? second : min;
    boolean wide = least.signum() > 0 && max.compareTo(least.multiply(BigDecimal.valueOf(50))) > 0;
    List<BigDecimal> edges =
        wide ? growingEdges(min.signum() == 0, least, max) : evenEdges(min, max, narrowest);
    Chart chart = new Chart("COUNT", "VALUES", below.applyAsLong(edges.get(edges.size() - 1)));
    long before = 0;
    for (int bin = 1; bin < edges.size(); bin++) {
      long count = below.applyAsLong(edges.get(bin)) - before;
      before += count;
      String label =
          "[" + Numbers.print(edges.get(bin - 1)) + ", " + Numbers.print(edges.get(bin)) + ")";
      chart.add(Numbers.grouped(count), count, label);
    }
    return chart.toString();
  }

  private static List<BigDecimal> growingEdges(boolean hasZero, BigDecimal least, BigDecimal max) {
    int first = stepAtOrUnder(least);
    int steps = stepAtOrUnder(max) + 1 - first;
    int stride = steps <= MAX_BINS ? 1 : 3 * ((steps - 1) / (3 * MAX_BINS) + 1);
    List<BigDecimal> edges = new ArrayList<>(hasZero ? List.of(BigDecimal.ZERO) : List.of());
    int step = Math.floorDiv(first, stride) * stride;
    do {
      edges.add(round(step));
      step += stride;
    } while (edges.get(edges.size() - 1).compareTo(max) <= 0);
    return edges;
  }

  private static List<BigDecimal> evenEdges(BigDecimal min, BigDecimal max, double narrowest) {
    BigDecimal width =
        max.subtract(min)
            .divide(BigDecimal.valueOf(MAX_BINS), MathContext.DECIMAL32)
            .max(max.abs().multiply(BigDecimal.valueOf(narrowest)));
    int step = width.signum() == 0 ? 0 : stepAtOrUnder(width);
    BigDecimal bin = round(round(step).compareTo(width) < 0 ? step + 1 : step);
    BigDecimal edge = min.divide(bin, 0, RoundingMode.FLOOR).multiply(bin);
    List<BigDecimal> edges = new ArrayList<>();
    do {
      edges.add(edge);
      edge = edge.add(bin);
    } while (edges.get(edges.size() - 1).compareTo(max) <= 0);
    return edges;
  }

  /** Returns the last step whose {@link #round} number does not exceed a positive value. */
  private static int stepAtOrUnder(BigDecimal value) {
    int step = 3 * (value.precision() - value.scale()) - 1;
    while (round(step).compareTo(value) > 0) {
      step--;
    }
    return step;
  }

  /** Returns a number of the series 0.5, 1, 2, 5, 10, in which step 0 is 1. */
  private static BigDecimal round(int step) {
    return BigDecimal.valueOf(ROUND_DIGITS[Math.floorMod(step, 3)], -Math.floorDiv(step, 3));
  }
}
