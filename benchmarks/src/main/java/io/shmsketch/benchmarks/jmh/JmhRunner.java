package io.shmsketch.benchmarks.jmh;

import io.shmsketch.benchmarks.report.Report;
import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.report.Results;
import io.shmsketch.benchmarks.timing.Case;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * Has JMH time some cases, one fork at a time, so that a case that fails loses only itself. It goes
 * round all the cases before it repeats any, so a slow minute on the machine spoils at most one
 * fork of each.
 */
public final class JmhRunner {
  private static final int ITERATIONS = 5;
  private static final TimeValue ITERATION = TimeValue.milliseconds(100);

  private static final double AGREEMENT = 1.2;

  /** A single run of so many operations lasts for seconds, and needs no warm-up. */
  private static final long SELF_WARMING = 1 << 24;

  /** The parts of the JDK that Chronicle Map cannot run without. No other case gets any flag. */
  private static final List<String> CHRONICLE_OPENS =
      List.of(
          "java.base/java.io",
          "java.base/java.lang",
          "java.base/java.lang.reflect",
          "java.base/java.nio",
          "java.base/java.util",
          "java.base/jdk.internal.ref",
          "java.base/sun.nio.ch",
          "jdk.compiler/com.sun.tools.javac",
          "jdk.compiler/com.sun.tools.javac.file");

  private final Case one;
  private final List<Double> forks = new ArrayList<>();
  private @Nullable Result notes;

  private JmhRunner(Case one) {
    this.one = one;
  }

  /** Times each case in its number of JVMs, and saves its result so far after each. */
  public static void run(List<Case> cases, ToIntFunction<Case> forks) throws IOException {
    List<String> failed = new ArrayList<>();
    List<JmhRunner> left = new ArrayList<>(cases.stream().map(JmhRunner::new).toList());
    while (!left.isEmpty()) {
      for (JmhRunner runner : left) {
        Path log = Files.createTempFile("jmh", ".log");
        try {
          Results.save(runner.fork(log));
          Files.delete(log);
        } catch (RunnerException e) {
          System.err.println(runner.one.name() + " failed; see " + log);
          failed.add(runner.one.name());
        }
      }
      left.removeIf(
          runner ->
              failed.contains(runner.one.name()) || runner.hasRun(forks.applyAsInt(runner.one)));
    }
    if (!failed.isEmpty()) {
      throw new IllegalStateException("these cases failed: " + failed);
    }
  }

  /** Two JVMs that disagree get a third, so that the median leaves the odd one out. */
  private boolean hasRun(int wanted) {
    boolean disagree =
        forks.size() == 2 && Collections.max(forks) > AGREEMENT * Collections.min(forks);
    return forks.size() >= wanted && !disagree;
  }

  /** Runs one more JVM, and returns the median over the JVMs of the median of their iterations. */
  private Result fork(Path log) throws IOException, RunnerException {
    Path file = Path.of(log + ".notes");
    Options options =
        new OptionsBuilder()
            .include(CaseBenchmark.class.getName())
            .param("name", one.name())
            .param("notes", notes == null ? file.toString() : "")
            .mode(one.slow() ? Mode.SingleShotTime : Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .warmupIterations(one.operations() >= SELF_WARMING ? 0 : one.slow() ? 1 : 2)
            .warmupTime(ITERATION)
            .measurementIterations(one.slow() ? 1 : ITERATIONS)
            .measurementTime(ITERATION)
            .forks(1)
            .jvmArgs(flags())
            .shouldFailOnError(true)
            .output(log.toString())
            .build();
    forks.add(
        new Runner(options).runSingle().getPrimaryResult().getStatistics().getPercentile(50)
            / (double) one.operations());
    if (notes == null) {
      notes = Result.parse(Files.readString(file));
      Files.delete(file);
    }
    return new Result(
        one.name(),
        Result.median(forks.stream().mapToDouble(nanos -> nanos)),
        forks.size() == 1
            ? ""
            : forks.stream().map(Report::number).collect(Collectors.joining(" / ")),
        notes.garbage(),
        notes.space(),
        notes.facts());
  }

  private String[] flags() {
    if (!one.name().contains("Chronicle")) {
      return new String[0];
    }
    return Stream.concat(
            Stream.of("-Dchronicle.analytics.disable=true"),
            CHRONICLE_OPENS.stream().map(opened -> "--add-opens=" + opened + "=ALL-UNNAMED"))
        .toArray(String[]::new);
  }
}
