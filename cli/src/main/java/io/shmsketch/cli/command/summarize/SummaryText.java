package io.shmsketch.cli.command.summarize;

import io.shmsketch.cli.command.summarize.Summary.Frequent;
import io.shmsketch.cli.report.Chart;
import io.shmsketch.cli.text.Escapes;
import io.shmsketch.cli.text.Numbers;

/** Lays out a summary for people. */
final class SummaryText {
  private static final int MAX_KEY_CHARS = 200;

  private SummaryText() {}

  static String of(Summary summary) {
    StringBuilder text = new StringBuilder();
    text.append("records   ").append(Numbers.grouped(summary.records())).append('\n');
    text.append("distinct  ").append(Numbers.grouped(summary.distinct()));
    if (summary.distinctError() > 0) {
      text.append(" (within about ")
          .append(Numbers.percent(2 * summary.distinctError()))
          .append(')');
    }
    text.append('\n');
    appendTop(summary, text);
    Summary.Numeric numeric = summary.numeric();
    if (numeric != null) {
      appendNumbers(numeric, text);
    }
    return text.toString();
  }

  private static void appendNumbers(Summary.Numeric numeric, StringBuilder text) {
    Spread spread = numeric.spread();
    long resolution = numeric.resolution();
    text.append("\nnumbers   ").append(Numbers.grouped(spread.count()));
    if (resolution > 0) {
      text.append(" (P25 to P99.9 are estimates, within 1 part in ")
          .append(Numbers.grouped(resolution))
          .append(')');
    }
    text.append('\n').append(Chart.quantiles(numeric.quantiles(), Numbers::print)).append('\n');
    // A bin that held only a few buckets would show their edges.
    double narrowest = resolution == 0 ? 0 : 16 / (double) resolution;
    text.append(
        Chart.histogram(
            spread.atRank(1),
            spread.second(),
            spread.atRank(spread.count()),
            narrowest,
            spread::countBelow));
  }

  private static void appendTop(Summary summary, StringBuilder text) {
    if (summary.top().isEmpty()) {
      if (summary.noise() > 0) {
        text.append("\nNo key stands out: none was seen more than ")
            .append(Numbers.grouped(2 * summary.noise()))
            .append(" times.\n");
      }
      return;
    }
    Chart chart = new Chart("COUNT", "KEY", summary.records());
    for (Frequent entry : summary.top()) {
      chart.add(count(entry), entry.count(), shown(entry.key()));
    }
    text.append('\n').append(chart);
  }

  /** Spells a count, as a range if it is not exact. */
  static String count(Frequent entry) {
    String low = entry.error() == 0 ? "" : Numbers.grouped(entry.count() - entry.error()) + " to ";
    return low + Numbers.grouped(entry.count());
  }

  /** Spells a key, and cuts a very long one short. */
  static String shown(byte[] key) {
    String text = Escapes.escape(key, 0, key.length);
    return text.codePointCount(0, text.length()) > MAX_KEY_CHARS
        ? text.substring(0, text.offsetByCodePoints(0, MAX_KEY_CHARS)) + "..."
        : text;
  }
}
