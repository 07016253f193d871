package io.shmsketch.benchmarks.report;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns saved results into the tables of {@code docs/benchmarks.md}, and its chart. */
public final class Report {
  private static final String MARKER = "<!-- Everything below is written by benchmarks/run. -->\n";

  private final List<Goal> goals;

  /** The results by name, for each Java version. */
  private final TreeMap<Integer, Map<String, Result>> runs = new TreeMap<>();

  /** Reads the results that are saved in a directory. */
  public Report(Path results, List<Goal> goals) throws IOException {
    this.goals = goals;
    for (int version = 17; version < 100; version++) {
      if (Files.exists(Result.file(results, version))) {
        runs.put(version, Result.load(Result.file(results, version)));
      }
    }
  }

  /** Returns a line for each goal that these results are enough to judge. */
  public static List<String> verdicts(List<Result> results, List<Goal> goals) {
    Map<String, Result> run =
        results.stream().collect(Collectors.toMap(Result::name, result -> result));
    List<String> lines = new ArrayList<>();
    for (Goal goal : goals) {
      goal.measuredIn(run)
          .ifPresent(
              ratio ->
                  lines.add(
                      "%s: %s times as %s as %s (goal %s)"
                          .formatted(
                              goal.name(),
                              number(ratio),
                              goal.ofSpace() ? "small" : "fast",
                              goal.peerName(),
                              number(goal.ratio()))));
    }
    return lines;
  }

  /** Rewrites the page below its marker, and the chart. */
  public void publish(Path docs) throws IOException {
    String tables = ratios() + times() + otherTables();
    System.out.print(tables);
    Path page = docs.resolve("benchmarks.md");
    String text = Files.readString(page);
    Files.writeString(page, text.substring(0, text.indexOf(MARKER) + MARKER.length()) + tables);

    Map<String, Result> newest = runs.lastEntry().getValue();
    Map<Goal, Double> ratios = new LinkedHashMap<>();
    goals.stream()
        .filter(goal -> goal.ratio() >= 1 && goal.ratio() < 100)
        .forEach(
            goal -> ratio(newest, goal.ours(), goal).ifPresent(ratio -> ratios.put(goal, ratio)));
    Files.writeString(docs.resolve("benchmarks.svg"), Chart.of(ratios, runs.lastKey()));
  }

  private String ratios() {
    StringBuilder table =
        head(
            "Ratios",
            "How many times as fast as the other. Bold is short of the goal. The floor is the same ratio for the bare memory accesses.",
            List.of("shmsketch", "Against", "Goal", "Measured", "Floor"));
    for (Goal goal : goals) {
      Function<Double, String> marked =
          r -> (r < goal.ratio() ? "**%s**" : "%s").formatted(number(r));
      String measured = eachRun(run -> ratio(run, goal.ours(), goal).map(marked));
      String floor = eachRun(run -> ratio(run, goal.shared(), goal).map(Report::number));
      table.append(
          row(List.of(goal.name(), goal.peerName(), number(goal.ratio()), measured, floor)));
    }
    return table.toString();
  }

  private String times() {
    StringBuilder table =
        head(
            "Times",
            "Nanoseconds per operation. A peer follows a colon.",
            List.of("Case", "Time", "Bytes allocated", "Measured"));
    for (String name :
        results()
            .filter(result -> result.place().size() == 1)
            .map(Result::name)
            .distinct()
            .sorted()
            .toList()) {
      List<Result> all = results().filter(result -> result.name().equals(name)).toList();
      long bytes = all.stream().mapToLong(Result::garbage).max().orElseThrow();
      table.append(
          row(
              List.of(
                  name,
                  values(name),
                  bytes < 0 ? "" : Long.toString(bytes),
                  all.get(all.size() - 1).facts())));
    }
    return table.toString();
  }

  /** Lays out the results that name a table, a row and a column. */
  private String otherTables() {
    List<List<String>> places =
        results().map(Result::place).filter(place -> place.size() > 1).toList();
    StringBuilder text = new StringBuilder();
    for (String title : distinct(places, 0)) {
      List<List<String>> cells =
          places.stream().filter(place -> place.get(0).equals(title)).toList();
      List<String> columns = distinct(cells, 2);
      text.append(head(title, "", Stream.concat(Stream.of(""), columns.stream()).toList()));
      for (String row : distinct(cells, 1)) {
        Stream<String> values =
            columns.stream().map(column -> values(Result.name(title, row, column)));
        text.append(row(Stream.concat(Stream.of(row), values).toList()));
      }
    }
    return text.toString();
  }

  private static List<String> distinct(List<List<String>> places, int part) {
    return places.stream().map(place -> place.get(part)).distinct().toList();
  }

  private Stream<Result> results() {
    return runs.values().stream().flatMap(run -> run.values().stream());
  }

  private String values(String name) {
    return eachRun(run -> Optional.ofNullable(run.get(name)).map(result -> number(result.value())));
  }

  /** Returns a cell with a figure for each Java version, or an empty one if none has it. */
  private String eachRun(Function<Map<String, Result>, Optional<String>> figure) {
    List<Optional<String>> figures = runs.values().stream().map(figure).toList();
    return figures.stream().allMatch(Optional::isEmpty)
        ? ""
        : figures.stream().map(one -> one.orElse("-")).collect(Collectors.joining(" / "));
  }

  private StringBuilder head(String title, String note, List<String> columns) {
    String versions =
        runs.keySet().stream().map(version -> "Java " + version).collect(Collectors.joining(" / "));
    return new StringBuilder("\n## " + title + "\n\n" + (versions + ". " + note).strip() + "\n\n")
        .append(row(columns))
        .append("|" + "---|".repeat(columns.size()) + "\n");
  }

  private static String row(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }

  private static Optional<Double> ratio(Map<String, Result> run, String name, Goal goal) {
    Result ours = run.get(name);
    Result peer = run.get(goal.peer());
    return ours == null || peer == null
        ? Optional.empty()
        : Optional.of(peer.value() / ours.value());
  }

  /** Returns a size in the unit that suits it, or nothing for 0. */
  public static String bytes(long bytes) {
    double size = (double) bytes;
    return bytes == 0 ? "" : size < 1e6 ? number(size / 1e3) + " kB" : number(size / 1e6) + " MB";
  }

  /** Rounds a figure to the digits that are worth printing. */
  public static String number(double value) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(value < 0.1 ? 2 : 3));
    return value >= 1000
        ? String.format(Locale.ROOT, "%,d", rounded.longValue())
        : rounded.stripTrailingZeros().toPlainString();
  }
}
