package io.shmsketch.benchmarks;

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
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns saved results into the tables of {@code docs/benchmarks.md}, and its chart. */
final class Report {
  private static final String MARKER = "<!-- Everything below is written by benchmarks/run. -->\n";
  private static final String LATENCY = "Latency: ";

  /** By Java version. */
  private final TreeMap<Integer, Map<String, Result>> runs = new TreeMap<>();

  Report(Path results) throws IOException {
    for (int version = 17; version < 100; version++) {
      if (Files.exists(Result.file(results, version))) {
        runs.put(version, Result.load(Result.file(results, version)));
      }
    }
  }

  void publish(Path docs) throws IOException {
    String tables = targets() + measurements() + latencies();
    System.out.print(tables);
    Path page = docs.resolve("benchmarks.md");
    String text = Files.readString(page);
    Files.writeString(page, text.substring(0, text.indexOf(MARKER) + MARKER.length()) + tables);
    Map<String, Result> newest = runs.lastEntry().getValue();
    Map<Target, Double> ratios = new LinkedHashMap<>();
    Target.all().stream()
        .filter(target -> target.ratio() >= 1 && target.ratio() < 100)
        .forEach(target -> ratio(newest, target).ifPresent(ratio -> ratios.put(target, ratio)));
    Files.writeString(docs.resolve("benchmarks.svg"), Chart.of(ratios, runs.lastKey()));
  }

  private String targets() {
    StringBuilder table =
        new StringBuilder(
            "\n## Ratios\n\nHow many times as fast as the other. Bold is short of the goal.\n\n");
    table.append(head(List.of("shmsketch", "Against", "Goal"), List.of()));
    for (Target target : Target.all()) {
      Stream<String> ratios =
          runs.values().stream()
              .map(
                  run ->
                      ratio(run, target)
                          .map(r -> (r < target.ratio() ? "**%s**" : "%s").formatted(number(r)))
                          .orElse(""));
      table.append(
          row(
              Stream.concat(
                  Stream.of(target.ours(), target.peerName(), number(target.ratio())), ratios)));
    }
    return table.toString();
  }

  private String measurements() {
    StringBuilder table =
        new StringBuilder(
            "\n## Times\n\nNanoseconds per operation, unless the name ends in a unit. A peer follows a colon.\n\n");
    table.append(head(List.of("Case"), List.of("Bytes allocated", "Measured")));
    for (String name : names().filter(name -> !name.startsWith(LATENCY)).sorted().toList()) {
      List<Result> all =
          runs.values().stream().map(run -> run.get(name)).filter(Objects::nonNull).toList();
      long bytes = all.stream().mapToLong(Result::bytes).max().orElseThrow();
      Stream<String> times =
          runs.values().stream()
              .map(run -> run.containsKey(name) ? number(run.get(name).value()) : "");
      Stream<String> rest =
          Stream.of(bytes < 0 ? "" : Long.toString(bytes), all.get(all.size() - 1).facts());
      table.append(row(Stream.of(Stream.of(name), times, rest).flatMap(cells -> cells)));
    }
    return table.toString();
  }

  private String latencies() {
    StringBuilder table =
        new StringBuilder(
            "\n## Latency\n\nMicroseconds.\n\n| Case | Java | p50 | p99 | p99.9 | Maximum |\n|---|---|---|---|---|---|\n");
    for (String name : names().filter(name -> name.startsWith(LATENCY)).toList()) {
      runs.forEach(
          (version, run) ->
              Optional.ofNullable(run.get(name))
                  .ifPresent(
                      result ->
                          table.append(
                              row(
                                  Stream.of(
                                      name.substring(LATENCY.length()),
                                      version.toString(),
                                      result.facts())))));
    }
    return table.toString();
  }

  private Stream<String> names() {
    return runs.values().stream().flatMap(run -> run.keySet().stream()).distinct();
  }

  private String head(List<String> before, List<String> after) {
    List<String> cells = new ArrayList<>(before);
    runs.keySet().forEach(version -> cells.add("Java " + version));
    cells.addAll(after);
    return row(cells.stream()) + "|" + "---|".repeat(cells.size()) + "\n";
  }

  private static String row(Stream<String> cells) {
    return cells.collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  private static Optional<Double> ratio(Map<String, Result> run, Target target) {
    Result ours = run.get(target.ours());
    Result peer = run.get(target.peer());
    return ours == null || peer == null
        ? Optional.empty()
        : Optional.of(peer.value() / ours.value());
  }

  static String number(double value) {
    return value >= 1000
        ? String.format(
            Locale.ROOT, "%,d", BigDecimal.valueOf(value).round(new MathContext(3)).longValue())
        : BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
