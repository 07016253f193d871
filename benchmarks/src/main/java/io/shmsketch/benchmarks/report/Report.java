package io.shmsketch.benchmarks.report;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns results into the table and chart of {@code docs/benchmarks.md}, and the full results. */
public final class Report {
  /** The table of which only the rows with {@link #GROWTH} above {@link #ALLOWED} are shown. */
  public static final String GROWTH_TABLE = "What grows faster than its work";

  public static final String GROWTH = "large / small";
  public static final String ALLOWED = "allowed";

  /** The table also gives our times on this version of Java. */
  public static final int NEWER_JAVA = 25;

  private static final String BEGIN = "<!-- benchmarks/run report writes from here -->\n";
  private static final String END = "<!-- to here. -->\n";

  private final List<Goal> goals;
  private final Map<String, Result> results = new LinkedHashMap<>();
  private final Map<String, Result> onNewerJava = new HashMap<>();

  /** Of several results with one name, the last counts. */
  public Report(List<Result> results, List<Goal> goals) {
    this.goals = goals;
    results.forEach(result -> this.results.put(result.name(), result));
  }

  /** Adds the results of {@link #NEWER_JAVA}, and returns this. */
  public Report withNewerJava(List<Result> newer) {
    newer.forEach(result -> onNewerJava.put(result.name(), result));
    return this;
  }

  /** Returns a line for each goal that the results are enough to judge. */
  public List<String> verdicts() {
    return goals.stream()
        .filter(goal -> goal.measuredIn(results).isPresent())
        .map(
            goal ->
                "%s: %s against %s (target %s)"
                    .formatted(
                        goal.name(),
                        ratio(goal, goal.ratio()),
                        goal.peerName(),
                        number(goal.ratio())))
        .toList();
  }

  /** Rewrites the page between its markers, the chart, and the file of full results. */
  public void publish(Path docs) throws IOException {
    List<Goal> headline = headline();
    Path page = docs.resolve("benchmarks.md");
    String text = Files.readString(page);
    if (!text.contains(BEGIN) || !text.contains(END)) {
      throw new IllegalStateException(page + " has lost its markers");
    }
    Files.writeString(
        page,
        text.substring(0, text.indexOf(BEGIN))
            + BEGIN
            + "\n"
            + machine()
            + "\n\n"
            + ratios(headline)
            + "\n"
            + text.substring(text.indexOf(END)));

    Map<Goal, Double> bars = new LinkedHashMap<>();
    headline.forEach(goal -> goal.measuredIn(results).ifPresent(ratio -> bars.put(goal, ratio)));
    Files.writeString(docs.resolve("benchmarks.svg"), Chart.of(bars));

    Files.writeString(
        docs.resolve("benchmarks-results.md"),
        "# Full benchmark results\n\n`benchmarks/run report` writes this file. [Benchmarks](benchmarks.md) has the method.\n"
            + "\n## Every target\n\n"
            + targets()
            + cases()
            + tables());
  }

  /** Every type has goals for two processes, so the page shows only the lowest for each target. */
  private List<Goal> headline() {
    Map<Object, Goal> rows = new LinkedHashMap<>();
    Comparator<Goal> byRatio =
        Comparator.comparing(goal -> goal.measuredIn(results).orElse(Double.MAX_VALUE));
    for (Goal goal : goals) {
      rows.merge(goal.isWithinRow() ? goal.ratio() : goal, goal, BinaryOperator.minBy(byRatio));
    }
    return List.copyOf(rows.values());
  }

  private static String machine() {
    return "Java %s on %d %s cores."
        .formatted(
            System.getProperty("java.version"),
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("os.arch"));
  }

  private String targets() {
    long measured = goals.stream().filter(goal -> goal.measuredIn(results).isPresent()).count();
    long met =
        goals.stream().filter(goal -> goal.measuredIn(results).orElse(0.0) >= goal.ratio()).count();
    return "%s Targets: %d met, %d missed%s. Bold marks a miss.\n\n"
            .formatted(
                machine(),
                met,
                measured - met,
                measured == goals.size() ? "" : ", " + (goals.size() - measured) + " not measured")
        + table(
            List.of("Operation", "Peer", "Ratio", "Target"),
            goals.stream()
                .map(
                    goal ->
                        List.of(
                            goal.name(),
                            goal.peerName(),
                            ratio(goal, goal.ratio()),
                            number(goal.ratio()))));
  }

  private String ratios(List<Goal> rows) {
    return table(
        List.of(
            "Operation",
            "Time",
            "Shared time",
            "Peer",
            "Its time",
            "Ratio",
            "Time on Java " + NEWER_JAVA,
            "Space, ours / its",
            "Accuracy, ours / its"),
        rows.stream()
            .map(
                goal ->
                    List.of(
                        goal.name(),
                        time(goal.ours()),
                        goal.shared().equals(goal.ours()) ? "" : time(goal.shared()),
                        goal.peerName(),
                        time(goal.peer()),
                        ratio(goal, 1),
                        Optional.ofNullable(onNewerJava.get(goal.ours()))
                            .map(Report::time)
                            .orElse(""),
                        both(space(goal.ours()), space(goal.peer())),
                        both(cell(goal.ours(), Result::facts), cell(goal.peer(), Result::facts)))));
  }

  private String ratio(Goal goal, double boldBelow) {
    return goal.measuredIn(results)
        .map(ratio -> (ratio < boldBelow ? "**%s**" : "%s").formatted(number(ratio)))
        .orElse("");
  }

  private String time(String name) {
    return cell(name, Report::time);
  }

  private static String time(Result result) {
    return number(result.value()) + (result.place().contains("ms") ? " ms" : " ns");
  }

  /** A command's space is its peak memory, which is in the column beside its time. */
  private String space(String name) {
    List<String> place = Result.placeOf(name);
    return place.size() == 1
        ? cell(name, result -> bytes(result.space()))
        : cell(
            Result.name(place.get(0), place.get(1), "MB"),
            result -> number(result.value()) + " MB");
  }

  /** Joins two notes of one pattern, so that "1 MB" and "2 MB" become "1 / 2 MB". */
  private static String both(String ours, String theirs) {
    String[] mine = ours.split(" ", -1);
    String[] its = theirs.split(" ", -1);
    if (ours.isEmpty() || theirs.isEmpty()) {
      return "";
    }
    int[] differing =
        IntStream.range(0, Math.min(mine.length, its.length))
            .filter(i -> !mine[i].equals(its[i]))
            .toArray();
    if (mine.length != its.length || differing.length != 1) {
      return ours + " / " + theirs;
    }
    mine[differing[0]] += " / " + its[differing[0]];
    return String.join(" ", mine);
  }

  private String cases() {
    return "\n## Every case, in nanoseconds\n\nA peer follows a colon. Garbage is in bytes per operation.\n\n"
        + table(
            List.of("Case", "Time", "In each JVM", "Garbage", "Space", "Measured"),
            results.values().stream()
                .filter(result -> result.place().size() == 1)
                .sorted(Comparator.comparing(Result::name))
                .map(
                    one ->
                        List.of(
                            one.name(),
                            number(one.value()),
                            one.forks(),
                            Long.toString(one.garbage()),
                            bytes(one.space()),
                            one.facts())));
  }

  /** Lays out the results that name a table, a row and a column. */
  private String tables() {
    List<List<String>> places =
        results.values().stream().map(Result::place).filter(place -> place.size() > 1).toList();
    StringBuilder text = new StringBuilder();
    for (String title : distinct(places, 0)) {
      List<List<String>> cells =
          places.stream().filter(place -> place.get(0).equals(title)).toList();
      List<String> columns = distinct(cells, 2);
      text.append("\n## " + title + "\n\n")
          .append(
              table(
                  headed("", columns.stream()),
                  distinct(cells, 1).stream()
                      .filter(
                          row ->
                              !title.equals(GROWTH_TABLE)
                                  || growth(row, GROWTH) > growth(row, ALLOWED))
                      .map(
                          row ->
                              headed(
                                  row,
                                  columns.stream()
                                      .map(
                                          column ->
                                              cell(
                                                  Result.name(title, row, column),
                                                  one -> number(one.value())))))));
    }
    return text.toString();
  }

  private double growth(String row, String column) {
    return Objects.requireNonNull(results.get(Result.name(GROWTH_TABLE, row, column))).value();
  }

  private static List<String> distinct(List<List<String>> places, int part) {
    return places.stream().map(place -> place.get(part)).distinct().toList();
  }

  private static List<String> headed(String first, Stream<String> rest) {
    return Stream.concat(Stream.of(first), rest).toList();
  }

  private String cell(String name, Function<Result, String> text) {
    return Optional.ofNullable(results.get(name)).map(text).orElse("");
  }

  private static String table(List<String> columns, Stream<List<String>> rows) {
    return Stream.concat(Stream.of(columns, Collections.nCopies(columns.size(), "---")), rows)
        .map(cells -> "| " + String.join(" | ", cells) + " |\n")
        .collect(Collectors.joining());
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
