package io.shmsketch.examples;

import io.shmsketch.Sketch;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.KeyStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Answers questions about ten million integers without keeping them. Two processes add the integers
 * to four sketches. Each estimate is then printed beside the exact answer and the size of its
 * sketch.
 */
public final class StreamAnalytics {
  private static final int WRITERS = 2;
  private static final int VALUES = 10_000_000;
  private static final int UNIVERSE = 1_000_000;

  private final BloomFilter seen;
  private final HeavyHitters frequent;
  private final RangeCounter ranges;
  private final HyperLogLog distinct;

  private StreamAnalytics(SketchStore store) throws IOException {
    seen = store.openOrCreate("seen", BloomFilter.spec(UNIVERSE, 0.01).longKeys());
    frequent = store.openOrCreate("frequent", HeavyHitters.spec(0.01, Long.BYTES).longKeys());
    ranges = store.openOrCreate("ranges", RangeCounter.spec(20, 0.02));
    distinct = store.openOrCreate("distinct", HyperLogLog.spec(11).longKeys());
  }

  private static long[] valuesOf(int writer) {
    return KeyStream.ZIPF.keys(VALUES / WRITERS, UNIVERSE, writer);
  }

  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
        new StreamAnalytics(store).add(valuesOf(Integer.parseInt(args[1])));
      }
      return;
    }
    try (Playground playground = new Playground()) {
      playground.runAll(StreamAnalytics.class, WRITERS);
      new StreamAnalytics(playground.store).report();
    }
  }

  private void add(long[] values) {
    seen.addAll(values);
    frequent.addAll(values);
    ranges.addAll(values);
    distinct.addAll(values);
  }

  private void report() {
    int[] exact = new int[UNIVERSE];
    IntStream.range(0, WRITERS)
        .forEach(w -> Arrays.stream(valuesOf(w)).forEach(value -> exact[(int) value]++));
    long present = Arrays.stream(exact).filter(count -> count > 0).count();

    System.out.printf("%-26s %10s %10s %10s%n", "question", "estimate", "exact", "bytes");
    print(
        "values found present",
        LongStream.range(0, UNIVERSE).filter(seen::mightContain).count(),
        present,
        seen);
    for (KeyCount top : frequent.top(3).entries()) {
      print(
          "frequency of top value " + top.keyAsLong(),
          top.count(),
          exact[(int) top.keyAsLong()],
          frequent);
    }
    print(
        "values in [1000, 50000)",
        ranges.count(1000, 50_000),
        Arrays.stream(exact, 1000, 50_000).sum(),
        ranges);
    print("distinct values", distinct.estimate(), present, distinct);
  }

  private static void print(String question, long estimate, long exact, Sketch sketch) {
    System.out.printf("%-26s %10d %10d %10d%n", question, estimate, exact, sketch.sizeInBytes());
  }
}
