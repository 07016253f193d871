package io.shmsketch.benchmarks;

import static io.shmsketch.benchmarks.FilterCases.name;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.membership.WindowedBloomFilter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.agrona.concurrent.CachedEpochClock;

/** Frequency sketches, distinct counters, and the sliding windows. */
final class CountingCases {
  static final int DEPTH = 5;
  static final int LARGE_WIDTH = 1 << 23;
  static final int SLICES = 10;

  private static final int SMALL_WIDTH = 2719;
  static final int PLACES = 1000;
  private static final int SUMMARY_BATCH = 1 << 16;
  private static final Duration WINDOW = Duration.ofSeconds(SLICES);

  private final List<Case> cases = new ArrayList<>();

  private CountingCases() {}

  static List<Case> all() {
    CountingCases all = new CountingCases();
    all.countMin(Keys.SMALL);
    all.countMin(Keys.LARGE);
    all.distinct();
    all.frequent();
    all.ranges();
    all.windows();
    return all.cases;
  }

  private void add(String name, Callable<Case.Trial> setUp) {
    cases.add(Case.of(name, setUp));
  }

  static int width(int size) {
    return size == Keys.SMALL ? SMALL_WIDTH : LARGE_WIDTH;
  }

  static SketchSpec<WindowedCountMinSketch> windowedCountMin() {
    return WindowedCountMinSketch.spec(0.001, 0.01, WINDOW, SLICES);
  }

  private void countMin(int size) {
    int width = width(size);
    Callable<CountMinSketch> ours = () -> Scratch.mapped(CountMinSketch.specOfSize(width, DEPTH));
    pair(
        size,
        "",
        () -> {
          CountMinSketch sketch = ours.call();
          return new DataSketches.Operations(sketch::add, sketch::estimate, 0);
        });
    pair(
        size,
        "Spark",
        () -> {
          var sketch = org.apache.spark.util.sketch.CountMinSketch.create(DEPTH, width, 1);
          return new DataSketches.Operations(sketch::addLong, sketch::estimateCount, 0);
        });
    pair(size, "DataSketches", () -> DataSketches.countMin(width, DEPTH));
    add(
        name("Count-Min batch add", size, ""),
        () -> Loop.batch(Keys.among(size), ours.call()::addAll));
    add(
        name("Count-Min batch estimate", size, ""),
        () -> {
          CountMinSketch sketch = ours.call();
          long[] estimates = new long[Case.KEYS];
          load(sketch::add, size);
          return Loop.batch(Keys.among(size), keys -> sketch.estimateEach(keys, estimates));
        });
  }

  private void pair(int size, String peer, Callable<DataSketches.Operations> maker) {
    add(
        name("Count-Min add", size, peer),
        () -> Loop.updating(Keys.among(size), maker.call().add()));
    add(
        name("Count-Min estimate", size, peer),
        () -> {
          DataSketches.Operations sketch = maker.call();
          load(sketch.add(), size);
          return Loop.summing(Keys.among(size), sketch.query());
        });
  }

  private static void load(LongConsumer add, int size) {
    new SplittableRandom(1).longs(Math.min(size, 1 << 22), 0, size).map(Keys::key).forEach(add);
  }

  private void distinct() {
    Keys keys = Keys.among(Long.MAX_VALUE);
    add("HyperLogLog add", () -> Loop.updating(keys, Scratch.mapped(HyperLogLog.spec(14))::add));
    add(
        "HyperLogLog batch add",
        () -> Loop.batch(keys, Scratch.mapped(HyperLogLog.spec(14))::addAll));
    add("HyperLogLog add: DataSketches", () -> Loop.updating(keys, DataSketches.hll8(14)));
    add(
        "HyperLogLog add: hash4j",
        () -> {
          var sketch = com.dynatrace.hash4j.distinctcount.HyperLogLog.create(14);
          Hasher64 hasher = Hashing.xxh3_64();
          return Loop.updating(keys, key -> sketch.add(hasher.hashLongToLong(key)));
        });
  }

  private void frequent() {
    add(
        "Heavy hitters add",
        () -> Loop.updating(Keys.zipf(), Scratch.mapped(HeavyHitters.spec(1.0 / PLACES))::add));
    add(
        "Heavy hitters batch add",
        () -> Loop.batch(Keys.zipf(), Scratch.mapped(HeavyHitters.spec(1.0 / PLACES))::addAll));
    add(
        "Heavy hitters add: DataSketches",
        () -> Loop.updating(Keys.zipf(), DataSketches.frequentItems(4096)));
    add(
        "Heavy hitters add: stream-lib",
        () ->
            Loop.updating(
                Keys.zipf(),
                new com.clearspring.analytics.stream.StreamSummary<Long>(PLACES)::offer));
    add(
        "Stream-Summary add",
        () -> Loop.updating(Keys.zipf(), Scratch.mapped(StreamSummary.spec(PLACES))::add));
    cases.add(
        Case.of(
            "Stream-Summary batch add",
            SUMMARY_BATCH,
            () -> {
              StreamSummary summary = Scratch.mapped(StreamSummary.spec(PLACES));
              return new Loop(
                  SUMMARY_BATCH,
                  Keys.zipf(),
                  keys -> {
                    summary.addAll(keys);
                    return 0;
                  });
            }));
  }

  private void ranges() {
    for (int fanOut : new int[] {2, 16, 256}) {
      Callable<RangeCounter> maker = () -> Scratch.mapped(RangeCounter.spec(32, 0.01, fanOut));
      add(
          "Range add, fan-out " + fanOut,
          () -> {
            RangeCounter counter = maker.call();
            return Loop.updating(Keys.among(Keys.SMALL), key -> counter.add(key >> 32))
                .with(
                    () ->
                        String.format(
                            Locale.ROOT, "%.1f MB", (double) counter.sizeInBytes() / 1e6));
          });
      add(
          "Range count, fan-out " + fanOut,
          () -> {
            RangeCounter counter = maker.call();
            load(key -> counter.add(key >> 32), Keys.SMALL);
            return Loop.summing(
                Keys.among(Keys.SMALL),
                key -> counter.count(key >> 32, (key >> 32) + (key & 0xFFF_FFFF)));
          });
    }
  }

  /** The clock is cached, and moves on a slice for every tenth of the capacity. */
  private void windows() {
    CachedEpochClock clock = new CachedEpochClock();
    long[] next = {0};
    Keys fresh =
        keys -> {
          Arrays.setAll(keys, i -> Keys.key(next[0]++));
          clock.update(next[0] * WINDOW.toMillis() / Keys.SMALL);
        };
    Callable<WindowedBloomFilter> filter =
        () ->
            Scratch.mapped(WindowedBloomFilter.spec(Keys.SMALL, FilterCases.FPP, WINDOW, SLICES))
                .withClock(clock);
    Callable<WindowedCountMinSketch> counts =
        () -> Scratch.mapped(windowedCountMin()).withClock(clock);
    add("Windowed Bloom add", () -> Loop.testing(fresh, filter.call()::add));
    add("Windowed Bloom touch", () -> Loop.updating(fresh, filter.call()::touch));
    add("Windowed Count-Min add", () -> Loop.updating(fresh, counts.call()::add));
    add(
        "Windowed HyperLogLog add",
        () -> {
          WindowedHyperLogLog sketch =
              Scratch.mapped(WindowedHyperLogLog.spec(14, WINDOW.multipliedBy(100), SLICES));
          return Loop.updating(fresh, sketch.withClock(clock)::add);
        });
    add(
        "Windowed Bloom lookup",
        () -> {
          WindowedBloomFilter sketch = filter.call();
          warm(fresh, sketch::addAll);
          return Loop.testing(Keys.among(2L * Keys.SMALL), sketch::mightContain);
        });
    add(
        "Windowed Count-Min estimate",
        () -> {
          WindowedCountMinSketch sketch = counts.call();
          warm(fresh, sketch::addAll);
          return Loop.summing(Keys.among(Keys.SMALL), sketch::estimate);
        });
  }

  private static void warm(Keys source, Consumer<long[]> add) throws IOException {
    long[] keys = new long[Case.KEYS];
    for (int run = 0; run < Keys.SMALL / keys.length; run++) {
      source.fill(keys);
      add.accept(keys);
    }
  }
}
