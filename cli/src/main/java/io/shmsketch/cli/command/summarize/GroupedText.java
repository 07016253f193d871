package io.shmsketch.cli.command.summarize;

import io.shmsketch.cli.text.Numbers;
import java.util.ArrayList;
import java.util.List;

/** Lays out the summaries of groups for people, as one table. */
final class GroupedText {
  /** A longer cell pushes the rest of its own row aside, and does not widen its column. */
  private static final int MAX_COLUMN_WIDTH = 48;

  private static final List<String> QUANTILE_TITLES = List.of("MIN", "P50", "P90", "P99", "MAX");
  private static final int[] THOUSANDTHS = {0, 500, 900, 990, 1000};
  private static final String ESTIMATE = "~";
  private static final String NOTHING = "-";

  private GroupedText() {}

  static String of(Grouped grouped) {
    boolean numbers = false;
    boolean estimates = false;
    for (Grouped.Row row : grouped.rows()) {
      numbers |= row.summary().numeric() != null;
      estimates |= row.summary().distinctError() > 0;
    }
    List<String> titles = new ArrayList<>(List.of("GROUP", "RECORDS", "DISTINCT"));
    titles.addAll(numbers ? QUANTILE_TITLES : List.of());
    titles.addAll(List.of("TOP COUNT", "TOP KEY"));
    List<List<String>> lines = new ArrayList<>(List.of(titles));
    for (Grouped.Row row : grouped.rows()) {
      lines.add(cells(row, numbers));
    }
    return align(lines) + (estimates ? "\n~ marks an estimate. --json gives its error.\n" : "");
  }

  private static List<String> cells(Grouped.Row row, boolean numbers) {
    Summary summary = row.summary();
    String mark = summary.distinctError() > 0 ? ESTIMATE : "";
    List<String> cells = new ArrayList<>();
    cells.add(SummaryText.shown(row.group()));
    cells.add(Numbers.grouped(summary.records()));
    cells.add(mark + Numbers.grouped(summary.distinct()));
    Summary.Numeric numeric = summary.numeric();
    for (int i = 0; numbers && i < THOUSANDTHS.length; i++) {
      boolean end = i == 0 || i == THOUSANDTHS.length - 1;
      cells.add(
          numeric == null
              ? NOTHING
              : (end ? "" : mark) + Numbers.print(numeric.quantile(THOUSANDTHS[i])));
    }
    boolean standsOut = !summary.top().isEmpty();
    cells.add(standsOut ? SummaryText.count(summary.top().get(0)) : NOTHING);
    cells.add(standsOut ? SummaryText.shown(summary.top().get(0).key()) : "(none stands out)");
    return cells;
  }

  /** The first and last columns hold text, and the numbers between them are aligned right. */
  private static String align(List<List<String>> lines) {
    int[] widths = new int[lines.get(0).size() - 1];
    for (List<String> line : lines) {
      for (int column = 0; column < widths.length; column++) {
        int width = line.get(column).length();
        widths[column] = Math.max(widths[column], width > MAX_COLUMN_WIDTH ? 0 : width);
      }
    }
    StringBuilder text = new StringBuilder();
    for (List<String> line : lines) {
      for (int column = 0; column < widths.length; column++) {
        String cell = line.get(column);
        String padding = " ".repeat(Math.max(0, widths[column] - cell.length()));
        text.append(column == 0 ? cell + padding : padding + cell).append("  ");
      }
      text.append(line.get(widths.length)).append('\n');
    }
    return text.toString();
  }

  /** Says in a sentence which records have no row. */
  static String leftOut(Grouped grouped) {
    Summary rest = grouped.leftOut();
    return "only the first %s groups have a row, so %s of the %s records are left out, in %s%s other groups%s. Group by a field with fewer values, or filter the input"
        .formatted(
            Numbers.grouped(grouped.rows().size()),
            Numbers.grouped(rest.records()),
            Numbers.grouped(grouped.records()),
            rest.distinctError() > 0 ? "about " : "",
            Numbers.grouped(rest.distinct()),
            rest.top().isEmpty()
                ? ""
                : "; the busiest of those is '%s', with %s"
                    .formatted(
                        SummaryText.shown(rest.top().get(0).key()),
                        SummaryText.count(rest.top().get(0))));
  }
}
