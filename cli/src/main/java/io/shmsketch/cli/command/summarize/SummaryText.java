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
      text.append("\nnumbers   ").append(Numbers.grouped(numeric.values().count())).append('\n');
      text.append(Chart.quantiles(numeric.quantiles())).append('\n');
      text.append(Chart.histogram(numeric.values()));
    }
    return text.toString();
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
      String key = Escapes.escape(entry.key(), 0, entry.key().length);
      if (key.codePointCount(0, key.length()) > MAX_KEY_CHARS) {
        key = key.substring(0, key.offsetByCodePoints(0, MAX_KEY_CHARS)) + "...";
      }
      String low =
          entry.error() == 0 ? "" : Numbers.grouped(entry.count() - entry.error()) + " to ";
      chart.add(low + Numbers.grouped(entry.count()), entry.count(), key);
    }
    text.append('\n').append(chart);
  }
}
