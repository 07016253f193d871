package io.shmsketch.cli.report;

import io.shmsketch.cli.text.Numbers;
import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.Distribution.Bucket;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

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
    StringBuilder names = new StringBuilder();
    StringBuilder numbers = new StringBuilder();
    values.forEach(
        (q, value) -> {
          String percentile = BigDecimal.valueOf(q).movePointRight(2).toPlainString();
          String name = q == 0 ? "MIN" : q == 1 ? "MAX" : "P" + percentile;
          String number = Numbers.print(value);
          int width = Math.max(name.length(), number.length()) + (names.isEmpty() ? 0 : 3);
          names.append(alignRight(name, width));
          numbers.append(alignRight(number, width));
        });
    return names + "\n" + numbers + "\n";
  }

  /** Draws how many of some values lie between round numbers. There must be at least one value. */
  public static String histogram(Distribution values) {
    List<Bucket> buckets = values.buckets();
    List<Double> edges = edges(buckets);
    Chart chart = new Chart("COUNT", "VALUES", values.count());
    int next = 0;
    for (int bin = 1; bin < edges.size(); bin++) {
      long count = 0;
      // Rounding may have put a value that equals an edge just under it.
      while (next < buckets.size() && buckets.get(next).high() < edges.get(bin)) {
        count += buckets.get(next++).count();
      }
      String label =
          "[" + Numbers.print(edges.get(bin - 1)) + ", " + Numbers.print(edges.get(bin)) + ")";
      chart.add(Numbers.grouped(count), count, label);
    }
    return chart.toString();
  }

  /** Latencies and sizes span several powers of ten, so such values get bins that grow. */
  private static List<Double> edges(List<Bucket> buckets) {
    boolean hasZero = buckets.get(0).value() == 0;
    double min = buckets.get(0).high();
    double max = buckets.get(buckets.size() - 1).high();
    double least = hasZero && buckets.size() > 1 ? buckets.get(1).high() : min;
    if (least <= 0 || max / least <= 50) {
      return evenEdges(min, max);
    }
    int first = (int) Math.floor(3 * Math.log10(least)) + 1;
    while (round(first).doubleValue() > least) {
      first--;
    }
    int steps = (int) Math.ceil(3 * Math.log10(max)) + 1 - first;
    int stride = steps <= MAX_BINS ? 1 : 3 * ((steps - 1) / (3 * MAX_BINS) + 1);
    List<Double> edges = new ArrayList<>(hasZero ? List.of(0.0) : List.of());
    int step = Math.floorDiv(first, stride) * stride;
    do {
      edges.add(round(step).doubleValue());
      step += stride;
    } while (edges.get(edges.size() - 1) <= max);
    return edges;
  }

  private static List<Double> evenEdges(double min, double max) {
    // Bins narrower than a hundredth of the values would show only the sketch's own rounding.
    double width = Math.max((max - min) / MAX_BINS, Math.abs(max) / 100);
    int step = width == 0 ? 0 : (int) Math.floor(3 * Math.log10(width)) - 1;
    while (round(step).doubleValue() < width) {
      step++;
    }
    BigDecimal bin = round(step);
    BigDecimal edge = BigDecimal.valueOf(min).divide(bin, 0, RoundingMode.FLOOR).multiply(bin);
    List<Double> edges = new ArrayList<>();
    do {
      edges.add(edge.doubleValue());
      edge = edge.add(bin);
    } while (edges.get(edges.size() - 1) <= max);
    return edges;
  }

  /** Returns a number of the series 0.5, 1, 2, 5, 10, in which step 0 is 1. */
  private static BigDecimal round(int step) {
    return BigDecimal.valueOf(ROUND_DIGITS[Math.floorMod(step, 3)], -Math.floorDiv(step, 3));
  }
}
