package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.DEPTH;
import static io.shmsketch.benchmarks.setup.Size.OUT_OF_CACHE;

import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.peers.Counter;
import io.shmsketch.benchmarks.peers.DataSketches;
import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Settings;
import io.shmsketch.benchmarks.setup.Size;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.frequency.CountMinSketch;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.LongConsumer;

/** The Count-Min sketch beside its peers, all with the same rows and counters. */
final class CountMinSuite extends Suite {
  CountMinSuite() {
    for (Size size : Size.values()) {
      int width = Settings.width(size);
      timeAddsAndEstimates(
          size,
          "",
          () -> {
            CountMinSketch sketch = Scratch.mapped(spec(size));
            return new Counter(sketch::add, sketch::estimate);
          });
      timeAddsAndEstimates(
          size,
          ": Spark",
          () -> {
            var sketch = org.apache.spark.util.sketch.CountMinSketch.create(DEPTH, width, 1);
            return new Counter(sketch::addLong, sketch::estimateCount);
          });
      timeAddsAndEstimates(size, ": DataSketches", () -> DataSketches.countMin(width, DEPTH));
      timeBatches(size);

      String add = size.row("Count-Min add");
      String estimate = size.row("Count-Min estimate");
      floor(
          add,
          () -> spec(size),
          (buffer, blocks, hash) ->
              (size == OUT_OF_CACHE ? Floor.reads(buffer, blocks, hash, DEPTH) : 0)
                  + Floor.fetchAdds(buffer, blocks, hash, DEPTH));
      floor(
          estimate,
          () -> spec(size),
          (buffer, blocks, hash) -> Floor.reads(buffer, blocks, hash, DEPTH));
      for (String row : List.of(add, estimate)) {
        goalAgainst("DataSketches", row, 4);
        goalAgainst("Spark", row, 1);
      }
      goal(add, REDIS_ROUND_TRIP, 100);
    }
    // A batch out of cache is bound by its misses, so the floor of either kind is that of the
    // reads.
    for (String operation : List.of("add", "estimate")) {
      goal(
          new Goal(
              OUT_OF_CACHE.row("Count-Min batch " + operation),
              OUT_OF_CACHE.row("Count-Min " + operation) + ": Spark",
              2,
              OUT_OF_CACHE.row("Count-Min estimate") + Goal.FLOOR));
    }
    survey(CountMinSketch.spec(1e-3, 0.01), CountMinSketch.spec(4e-7, 0.01), 4 << 20);
  }

  /** Adds keys at random, so that the estimates are not all zero. */
  static void load(LongConsumer add, Size size) {
    new SplittableRandom(1)
        .longs(Math.min(size.keys(), 1 << 22), 0, size.keys())
        .map(Keys::key)
        .forEach(add);
  }

  private static SketchSpec<CountMinSketch> spec(Size size) {
    return CountMinSketch.specOfSize(Settings.width(size), DEPTH);
  }

  private void timeAddsAndEstimates(Size size, String peer, Callable<Counter> maker) {
    time(
        size.row("Count-Min add") + peer,
        () -> Loop.updating(Keys.among(size.keys()), maker.call().add()));
    time(
        size.row("Count-Min estimate") + peer,
        () -> {
          Counter counter = maker.call();
          load(counter.add(), size);
          return Loop.summing(Keys.among(size.keys()), counter.estimate());
        });
  }

  private void timeBatches(Size size) {
    time(
        size.row("Count-Min batch add"),
        () -> Loop.batch(Keys.among(size.keys()), Scratch.mapped(spec(size))::addAll));
    time(
        size.row("Count-Min batch estimate"),
        () -> {
          CountMinSketch sketch = Scratch.mapped(spec(size));
          long[] estimates = new long[Case.KEYS];
          load(sketch::add, size);
          return Loop.batch(Keys.among(size.keys()), keys -> sketch.estimateEach(keys, estimates));
        });
  }
}
