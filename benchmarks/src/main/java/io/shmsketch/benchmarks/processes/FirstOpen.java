package io.shmsketch.benchmarks.processes;

import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.report.Results;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Times how long a new JVM takes to open a store and an existing filter, and to add a key. */
public final class FirstOpen {
  private static final int JVMS = 9;

  private FirstOpen() {}

  public static void measure() throws IOException {
    List<String> command =
        new ArrayList<>(ChildJvm.command(List.of(), Opener.class, Scratch.file("store")));
    // The peers' jars would slow down the search for every class.
    command.replaceAll(
        word -> word.equals(System.getProperty("java.class.path")) ? ownClassPath(word) : word);
    double[] millis = new double[JVMS];
    for (int i = 0; i < JVMS; i++) {
      try (ChildJvm child = ChildJvm.start(command)) {
        millis[i] = Long.parseLong(child.finish().strip()) / 1e6;
      }
    }
    // The first JVM creates the filter.
    Results.save(
        "In a new JVM",
        "opening the first sketch",
        "ms",
        Result.median(Arrays.stream(millis).skip(1)));
  }

  private static String ownClassPath(String all) {
    return Arrays.stream(all.split(File.pathSeparator, -1))
        .filter(Pattern.compile("benchmarks|offheap-core|mmap-store|agrona|hash4j").asPredicate())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Runs in the child JVM. */
  public static final class Opener {
    private Opener() {}

    public static void main(String[] args) throws IOException {
      long start = System.nanoTime();
      try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
        store.openOrCreate("filter", BloomFilter.spec(100_000, 0.01)).add("key");
        System.out.println(System.nanoTime() - start);
      }
    }
  }
}
