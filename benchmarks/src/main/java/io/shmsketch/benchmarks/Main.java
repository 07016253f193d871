package io.shmsketch.benchmarks;

import io.shmsketch.benchmarks.jmh.JmhRunner;
import io.shmsketch.benchmarks.processes.CommandSpeed;
import io.shmsketch.benchmarks.processes.Latency;
import io.shmsketch.benchmarks.processes.NoCollector;
import io.shmsketch.benchmarks.processes.Scaling;
import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.report.Report;
import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.suites.Suites;
import io.shmsketch.benchmarks.survey.Survey;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.crash.Soak;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Runs one part of the benchmarks and saves its results. The script {@code benchmarks/run}, which
 * lists the commands, calls this in the project's root.
 */
public final class Main {
  private static final Path RESULTS = Path.of("benchmarks", "results");
  private static final int FORKS = 2;

  private Main() {}

  /** Takes a command and its arguments. */
  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "list" -> cases(args).forEach(one -> System.out.println(one.name()));
      case "jmh" -> jmh(cases(args), args.length > 2 ? Integer.parseInt(args[2]) : 0);
      case "survey" -> save(Survey.measure(args.length > 1 ? args[1] : ".*"));
      case "scaling" -> save(Scaling.measure());
      case "command" -> save(CommandSpeed.measure());
      case "latency" -> save(Latency.measure());
      case "epsilon" -> save(NoCollector.measure());
      case "soak" ->
          Soak.run(Integer.parseInt(args[1]), Arrays.asList(args).subList(2, args.length));
      case "report" -> new Report(RESULTS, goals()).publish(Path.of("docs"));
      default -> throw new IllegalArgumentException("unknown command " + args[0]);
    }
  }

  private static List<Case> cases(String[] args) {
    String regex = args.length > 1 ? args[1] : "";
    List<Case> cases = Suites.matching(regex);
    if (cases.isEmpty()) {
      throw new IllegalArgumentException("no case that can run here matches " + regex);
    }
    return cases;
  }

  private static List<Goal> goals() {
    return Stream.of(Suites.goals(), Scaling.goals(), CommandSpeed.goals())
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Times cases in so many JVMs each. With 0, those that a goal names get several, the rest one.
   */
  private static void jmh(List<Case> cases, int forks) throws IOException {
    Set<String> judged = new HashSet<>();
    Suites.goals().forEach(goal -> judged.addAll(List.of(goal.ours(), goal.peer())));
    Map<String, Result> latest = new LinkedHashMap<>();
    List<String> failed =
        JmhRunner.run(
            cases,
            one -> forks > 0 ? forks : judged.contains(one.name()) ? FORKS : 1,
            result -> {
              latest.put(result.name(), result);
              record(result);
            });
    Report.verdicts(List.copyOf(latest.values()), goals()).forEach(System.out::println);
    if (!failed.isEmpty()) {
      throw new IllegalStateException("these cases failed: " + failed);
    }
  }

  private static void save(List<Result> results) {
    results.forEach(Main::record);
    Report.verdicts(results, goals()).forEach(System.out::println);
  }

  private static void record(Result result) {
    System.out.printf(
        "%-66s %12.1f  %s  %s  %s%n",
        result.name(),
        result.value(),
        result.forks(),
        Report.bytes(result.space()),
        result.facts());
    try {
      Result.save(Result.file(RESULTS, Runtime.version().feature()), List.of(result));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
