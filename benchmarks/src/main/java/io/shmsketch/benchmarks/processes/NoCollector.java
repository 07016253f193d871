package io.shmsketch.benchmarks.processes;

import com.sun.management.ThreadMXBean;
import io.shmsketch.benchmarks.report.Results;
import io.shmsketch.benchmarks.setup.MixedUse;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Shows that single updates and queries make no garbage, by making them on every type, in both
 * writer modes, in a JVM that has a small heap and no collector. Escape analysis is off, so that
 * the compiler cannot hide an allocation.
 */
public final class NoCollector {
  private static final int TURNS = 1_000_000;

  /** The first calls load classes and create a map's handles. */
  private static final int FIRST_TURNS = 50_000;

  private NoCollector() {}

  public static void measure() throws IOException {
    List<String> flags =
        List.of(
            "-XX:+UnlockExperimentalVMOptions",
            "-XX:+UseEpsilonGC",
            "-Xmx64m",
            "-XX:-DoEscapeAnalysis",
            "-Xlog:disable");
    try (ChildJvm child = ChildJvm.start(flags, NoCollector.class)) {
      System.out.println(child.finish());
    }
  }

  /** Runs in the child JVM. Even the smallest object in each turn would show in the count. */
  public static void main(String[] args) throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    MixedUse use = new MixedUse();
    IntStream.range(0, FIRST_TURNS).forEach(use::turn);
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int turn = 0; turn < TURNS; turn++) {
      use.turn(turn);
    }
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;
    Scratch.release();
    Results.save(
        "With no garbage collector",
        "a million turns of single calls on every type",
        "bytes allocated",
        (double) allocated);
    if (allocated >= TURNS) {
      throw new AssertionError("the calls made garbage");
    }
  }
}
