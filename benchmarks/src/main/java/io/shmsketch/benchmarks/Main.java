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
import io.shmsketch.crash.FaultRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs one part of the benchmarks and saves its results. The script {@code benchmarks/run}, which
 * lists the commands, calls this in the project's root.
 */
public final class Main {
  private static final Path RESULTS = Path.of("benchmarks", "results");

  private Main() {}

  /** Takes a command and its arguments. */
  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "list" -> cases(args).forEach(one -> System.out.println(one.name()));
      case "jmh" ->
          save(JmhRunner.run(cases(args), args.length > 2 ? Integer.parseInt(args[2]) : 1));
      case "survey" -> save(Survey.measure(args.length > 1 ? args[1] : ".*"));
      case "scaling" -> save(Scaling.measure());
      case "command" -> save(CommandSpeed.measure());
      case "latency" -> save(Latency.measure());
      case "epsilon" -> save(NoCollector.measure());
      case "soak" -> soak(Integer.parseInt(args[1]), Arrays.asList(args).subList(2, args.length));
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

  private static void save(List<Result> results) throws IOException {
    results.forEach(r -> System.out.printf("%-66s %12.1f  %s%n", r.name(), r.value(), r.facts()));
    Report.verdicts(results, goals()).forEach(System.out::println);
    Result.save(Result.file(RESULTS, Runtime.version().feature()), results);
  }

  /** Makes {@code each} kills and as many stops, on the named workloads or on all at once. */
  private static void soak(int each, List<String> workloads) throws IOException {
    FaultRun.Outcome total = new FaultRun.Outcome(0, 0, 0, 0);
    while (total.stops() < each) {
      try (FaultRun run =
          new FaultRun(
              workloads.isEmpty() ? FaultRun.workloadNames() : workloads, FaultRun.MAX_WORKERS)) {
        total =
            total.plus(
                run.run(
                    Math.min(FaultRun.MAX_FAULTS, 2 * (each - total.stops())), System.nanoTime()));
      }
      System.out.println(total);
    }
    System.out.println("Nobody was blocked and nothing was lost.");
  }
}
