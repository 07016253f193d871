package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.TopKeys;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.testkit.KeyStream;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Workloads for the frequency sketches and distinct counters. */
final class CountingWorkloads {
  private CountingWorkloads() {}

  static List<Workload<?>> all() {
    return List.of(
        new Counting<>("count-min", () -> CountMinSketch.spec(1e-4, 0.01)),
        new Counting<>("range-count", () -> RangeCounter.spec(32, 0.05)),
        new Counting<>("heavy-hitters", () -> HeavyHitters.spec(0.05)),
        new Counting<>("stream-summary", () -> StreamSummary.spec(20)) {
          @Override
          void probe(StreamSummary sketch) {
            require(sketch.errorBound() <= sketch.total() / 20, "the floor is too high");
          }
        },
        new Counting<>(
            "windowed-count-min",
            () -> WindowedCountMinSketch.spec(1e-3, 0.01, Workload.WINDOW, Workload.SLICES)) {

          @Override
          void prepare(WindowedCountMinSketch sketch) {
            // Expired counts, which writers must replace.
            sketch.addAll(LongStream.range(0, 100_000).toArray());
          }
        },
        new Distinct<>("hll", () -> HyperLogLog.spec(18)),
        new Distinct<>(
            "windowed-hll", () -> WindowedHyperLogLog.spec(14, Workload.WINDOW, Workload.SLICES)));
  }

  /** Half the steps count one of four heavy keys, and the rest keep displacing each other. */
  static class Counting<T extends FrequencySketch> extends Workload<T> {
    Counting(String name, Supplier<SketchSpec<T>> spec) {
      super(name, spec);
    }

    private static long counted(long key) {
      long step = Ledger.stepOf(key);
      return step % 2 == 0 ? step % 8 : 1 + 2 * (step / 32);
    }

    @Override
    void step(T sketch, long key) {
      sketch.add(counted(key));
    }

    @Override
    boolean shows(T sketch, long key, int missing) {
      long step = Ledger.stepOf(key);
      long earlier = step % 2 == 0 ? Math.max(0, step / 8 - missing) : 0;
      return sketch.estimate(counted(key)) > earlier;
    }

    @Override
    void check(T sketch, Ledger ledger) {
      long[] keys = ledger.acknowledged().map(Counting::counted).toArray();
      Map<Long, Long> exact = KeyStream.counts(keys);
      exact.forEach((key, count) -> require(sketch.estimate(key) >= count, "a count was lost"));
      long extra = sketch.total() - keys.length;
      require(extra >= 0 && extra <= ledger.doubts(), "the total is off by " + extra);
      if (sketch instanceof TopKeysSketch top) {
        TopKeys report = top.heavyHitters();
        List<Long> listed = report.entries().stream().map(KeyCount::keyAsLong).toList();
        require(
            report.complete() && listed.containsAll(List.of(0L, 2L, 4L, 6L)),
            "a heavy key was lost");
      }
    }
  }

  private static final class Distinct<T extends DistinctCounter> extends Workload<T> {
    Distinct(String name, Supplier<SketchSpec<T>> spec) {
      super(name, spec);
    }

    @Override
    void step(T sketch, long key) {
      sketch.add(key);
    }

    @Override
    boolean shows(T sketch, long key, int missing) {
      return sketch.upperBound(8) >= Ledger.stepOf(key) - missing;
    }

    @Override
    @SuppressWarnings("unchecked") // a copy has its original's type
    void check(T sketch, Ledger ledger) {
      T copy;
      try {
        copy =
            Samples.onClock((T) Sketch.fromBytes(sketch.toByteArray(), Sketch.class), ledger::time);
      } catch (SketchFormatException e) {
        throw new AssertionError(e);
      }
      Statistics before = copy.statistics();
      ledger.acknowledged().forEach(copy::add);
      require(copy.statistics().equals(before), "a register was lost");
    }
  }
}
