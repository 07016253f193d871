package io.shmsketch.benchmarks.processes;

import static io.shmsketch.benchmarks.setup.Settings.DEPTH;
import static io.shmsketch.benchmarks.setup.Settings.FPP;
import static io.shmsketch.benchmarks.setup.Size.OUT_OF_CACHE;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Settings;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Compares the throughput of two processes with that of one, on a shared file that is far out of
 * cache. A loop that shares nothing is the control, since a virtual machine may not really have its
 * second core.
 */
public final class Scaling {
  private static final Duration WARM_UP = Duration.ofMillis(700);
  private static final Duration RUN = Duration.ofMillis(400);
  private static final int ROUNDS = 5;

  /** So large that every timed add is of a new key. */
  private static final SketchSpec<BloomFilter> FILTER =
      BloomFilter.spec(2L * OUT_OF_CACHE.keys(), FPP);

  private Scaling() {}

  public static List<Goal> goals() {
    return List.of(
        goal("Floor: hash", 1.8),
        goal("Bloom lookup", 1.8),
        goal("Bloom add", 1.6),
        goal("Count-Min add", 1.6));
  }

  private static Goal goal(String operation, double ratio) {
    return new Goal(row(operation, 2), row(operation, 1), ratio);
  }

  private static String row(String operation, int processes) {
    return operation + (processes == 1 ? ", one process" : ", two processes");
  }

  public static List<Result> measure() throws Exception {
    List<Result> results = new ArrayList<>();
    for (String operation : List.of("Floor: hash", "Bloom lookup", "Bloom add", "Count-Min add")) {
      for (int processes = 1; processes <= 2; processes++) {
        results.add(new Result(row(operation, processes), nanos(operation, processes), ""));
        Scratch.release();
      }
    }
    return results;
  }

  private static double nanos(String operation, int processes) throws IOException {
    List<ChildJvm> children = new ArrayList<>();
    while (children.size() < processes) {
      children.add(
          Scratch.closeLater(
              ChildJvm.start(
                  List.of(), Scaling.class, Scratch.file("shared"), operation, children.size())));
    }
    for (ChildJvm child : children) {
      child.expect("ready");
    }
    long most = 0;
    // The best round, since a shared host may withhold a core.
    for (int round = 0; round < ROUNDS; round++) {
      for (ChildJvm child : children) {
        child.go();
      }
      long operations = 0;
      for (ChildJvm child : children) {
        operations += Long.parseLong(child.readLine());
      }
      most = Math.max(most, operations);
    }
    return (double) RUN.toNanos() / (double) most;
  }

  /**
   * Runs in a child JVM. It takes the file, the operation and its own number, and prints its
   * operations.
   */
  public static void main(String[] args) throws IOException {
    SketchFile file = SketchFile.at(Path.of(args[0]));
    Sketch sketch =
        !args[1].startsWith("Count")
            ? file.openOrCreate(FILTER)
            : file.openOrCreate(CountMinSketch.specOfSize(Settings.width(OUT_OF_CACHE), DEPTH));
    sketch.preTouch();
    long[] next = {Long.parseLong(args[2]) << 40};
    Keys keys = some -> Arrays.setAll(some, i -> next[0]++);
    Loop loop =
        switch (args[1]) {
          case "Bloom lookup" -> Loop.testing(keys, ((BloomFilter) sketch)::mightContain);
          case "Bloom add" -> Loop.testing(keys, ((BloomFilter) sketch)::add);
          case "Count-Min add" -> Loop.updating(keys, ((CountMinSketch) sketch)::add);
          default ->
              Loop.summing(keys, Keys::key); // shares nothing: how far the cores themselves scale
        };
    runFor(loop, WARM_UP);
    System.out.println("ready");
    for (int round = 0; round < ROUNDS; round++) {
      ChildJvm.awaitGo();
      System.out.println(runFor(loop, RUN));
    }
  }

  private static long runFor(Loop loop, Duration time) throws IOException {
    long operations = 0;
    for (long end = System.nanoTime() + time.toNanos();
        System.nanoTime() < end;
        operations += Case.KEYS) {
      loop.prepare();
      loop.run();
    }
    return operations;
  }
}
