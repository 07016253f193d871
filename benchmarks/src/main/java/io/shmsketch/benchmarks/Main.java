package io.shmsketch.benchmarks;

import io.shmsketch.benchmarks.jmh.JmhRunner;
import io.shmsketch.benchmarks.processes.CommandSpeed;
import io.shmsketch.benchmarks.processes.FirstOpen;
import io.shmsketch.benchmarks.processes.Latency;
import io.shmsketch.benchmarks.processes.NoCollector;
import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.report.Report;
import io.shmsketch.benchmarks.report.Results;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.suites.Suites;
import io.shmsketch.benchmarks.survey.Scaling;
import io.shmsketch.benchmarks.survey.Survey;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.crash.Soak;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs one part of the benchmarks and saves its results. The script {@code benchmarks/run}, which
 * lists the commands, calls this in the project's root.
 */
public final class Main {
  /** The JVMs in which a case is timed if a goal names it. */
  private static final int FORKS = 2;

  private Main() {}

  /** Takes a command and its arguments. */
  public static void main(String[] args) throws Exception {
    String regex = args.length > 1 ? args[1] : "";
    int earlier = Results.load().size();
    try {
      switch (args[0]) {
        case "list" -> cases(regex).forEach(one -> System.out.println(one.name()));
        case "jmh" ->
            JmhRunner.run(
                cases(regex), args.length > 2 ? one -> Integer.parseInt(args[2]) : Main::forks);
        case "ours" ->
            JmhRunner.run(cases("").stream().filter(Main::isOursInTable).toList(), one -> 1);
        case "survey" -> Survey.measure(regex);
        case "scaling" -> Scaling.measure(regex);
        case "command" -> CommandSpeed.measure(Results::save);
        case "latency" -> Latency.measure();
        case "open" -> FirstOpen.measure();
        case "epsilon" -> NoCollector.measure();
        case "soak" -> Soak.run(Integer.parseInt(args[1]), List.of(args).subList(2, args.length));
        case "report" ->
            new Report(Results.load(), goals())
                .withNewerJava(Results.load(Report.NEWER_JAVA))
                .publish(Path.of("docs"));
        default -> throw new IllegalArgumentException("unknown command " + args[0]);
      }
    } finally {
      Scratch.release();
      new Report(Results.load().stream().skip(earlier).toList(), goals())
          .verdicts()
          .forEach(System.out::println);
    }
  }

  private static List<Case> cases(String regex) {
    List<Case> cases = Suites.matching(regex);
    if (cases.isEmpty()) {
      throw new IllegalArgumentException("no case that can run here matches " + regex);
    }
    return cases;
  }

  private static boolean isOursInTable(Case one) {
    return Suites.goals().stream().anyMatch(goal -> goal.ours().equals(one.name()));
  }

  private static int forks(Case one) {
    return Suites.goals().stream()
            .anyMatch(goal -> List.of(goal.ours(), goal.peer()).contains(one.name()))
        ? FORKS
        : 1;
  }

  private static List<Goal> goals() {
    return Stream.of(Suites.goals(), Scaling.goals(), CommandSpeed.goals())
        .flatMap(List::stream)
        .toList();
  }
}
