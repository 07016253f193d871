package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.DEPTH;
import static io.shmsketch.benchmarks.setup.Size.OUT_OF_CACHE;

import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.report.Report;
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
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** The Count-Min sketch beside Spark's, both with the same rows and counters. */
final class CountMinSuite extends Suite {
  private static final int PROBES = 100_000;

  /** A frequency sketch of any library, as the operations that are timed. */
  private record Counter(LongConsumer add, LongUnaryOperator estimate) {}

  CountMinSuite() {
    for (Size size : Size.values()) {
      for (String mode : MODES) {
        timeSingleCalls(
            size,
            mode,
            "",
            () -> {
              CountMinSketch sketch = Scratch.mapped(in(mode, spec(size)));
              return new Counter(sketch::add, sketch::estimate);
            });
        timeBatches(size, mode);
      }
      timeSingleCalls(
          size,
          "",
          ": Spark",
          () -> {
            var sketch =
                org.apache.spark.util.sketch.CountMinSketch.create(DEPTH, Settings.width(size), 1);
            return new Counter(sketch::addLong, sketch::estimateCount);
          });
      floor(
          size.row("Count-Min estimate"),
          () -> spec(size),
          (buffer, blocks, hash) -> Floor.reads(buffer, blocks, hash, DEPTH));
      for (String operation : List.of("add", "estimate")) {
        String peer = size.row("Count-Min " + operation) + ": Spark";
        goal(size.row("Count-Min " + operation + ALONE), peer, size == OUT_OF_CACHE ? 1 : 1.4);
        if (size == OUT_OF_CACHE) {
          goal(size.row("Count-Min batch " + operation + ALONE), peer, 1.5);
        }
      }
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

  private void timeSingleCalls(Size size, String mode, String peer, Callable<Counter> maker) {
    time(
        size.row("Count-Min add" + mode) + peer,
        () -> Loop.updating(Keys.among(size.keys()), maker.call().add()));
    time(
        size.row("Count-Min estimate" + mode) + peer,
        () -> {
          Counter counter = maker.call();
          load(counter.add(), size);
          return Loop.summing(Keys.among(size.keys()), counter.estimate())
              .withFacts(() -> overcount(counter));
        });
  }

  /** These keys were never added, so all that is counted for them is error. */
  private static String overcount(Counter counter) {
    long sum = LongStream.range(-PROBES, 0).map(Keys::key).map(counter.estimate()).sum();
    return "mean overcount " + Report.number((double) sum / PROBES);
  }

  private void timeBatches(Size size, String mode) {
    time(
        size.row("Count-Min batch add" + mode),
        () -> Loop.batch(Keys.among(size.keys()), Scratch.mapped(in(mode, spec(size)))::addAll));
    time(
        size.row("Count-Min batch estimate" + mode),
        () -> {
          CountMinSketch sketch = Scratch.mapped(in(mode, spec(size)));
          long[] estimates = new long[Case.KEYS];
          load(sketch::add, size);
          return Loop.batch(Keys.among(size.keys()), keys -> sketch.estimateEach(keys, estimates))
              .on(sketch);
        });
  }
}
