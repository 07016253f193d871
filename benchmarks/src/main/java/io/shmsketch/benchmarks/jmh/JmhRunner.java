package io.shmsketch.benchmarks.jmh;

import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.setup.Settings;
import io.shmsketch.benchmarks.suites.Suites;
import io.shmsketch.benchmarks.timing.Case;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/**
 * Has JMH time some cases in one run, so that this library and its peers meet the same machine and
 * the same JVM flags.
 */
public final class JmhRunner {

  private JmhRunner() {}

  /** Times each case in so many JVMs, and returns the median of all their iterations. */
  public static List<Result> run(List<Case> cases, int forks) throws IOException, RunnerException {
    Path facts = Files.createTempFile("facts", ".tsv");
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .forks(forks)
            .shouldFailOnError(true)
            .output(facts + ".log")
            .jvmArgsAppend(
                "-Xms256m",
                "-Xmn64m",
                "-XX:+AlwaysPreTouch", // so that a peer's garbage costs no page faults
                "-XX:Tier3DelayOn=100000", // or a busy compiler skips profiling a loop, at random
                "-D" + CaseBenchmark.FACTS_FILE + "=" + facts,
                Settings.AGRONA_FLAG);
    for (String kind : List.of("quick", "slow")) {
      String[] names =
          cases.stream()
              .filter(one -> one.slow() == kind.equals("slow"))
              .map(Case::name)
              .toArray(String[]::new);
      if (names.length > 0) {
        options.include("CaseBenchmark." + kind).param(kind, names);
      }
    }
    System.err.println("JMH is timing " + cases.size() + " cases; its log is " + facts + ".log");
    Map<String, Double> times = new HashMap<>();
    for (RunResult run : new Runner(options.build()).run()) {
      String name = run.getParams().getParam(run.getParams().getParamsKeys().iterator().next());
      times.put(
          name,
          run.getPrimaryResult().getStatistics().getPercentile(50)
              / (double) Suites.named(name).operations());
    }
    Map<String, Result> results = new LinkedHashMap<>(); // every fork of a case wrote a line
    for (String line : Files.readAllLines(facts)) {
      String[] fields = line.split("\t", -1);
      results.put(
          fields[0],
          new Result(
              fields[0],
              Objects.requireNonNull(times.get(fields[0])),
              Long.parseLong(fields[1]),
              fields[2]));
    }
    Files.delete(facts);
    Files.delete(Path.of(facts + ".log"));
    return List.copyOf(results.values());
  }
}
