package io.shmsketch.benchmarks.survey;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.report.Results;
import io.shmsketch.benchmarks.setup.IoAction;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.ExactTable;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.ScoredMember;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;

/**
 * The part of the {@link Survey} that takes no key: creating, copying and merging a whole sketch,
 * and its reports.
 */
record UnkeyedSurvey(Specimen specimen, String size, Sketch sketch, Growth growth) {
  private static final Duration TIME_PER_FIGURE = Duration.ofMillis(60);
  private static final Duration SAMPLE = Duration.ofMillis(2);
  private static final int PAGE = 100;
  private static final String SCAN = "scan of " + PAGE + " keys";

  /** The operations whose work should not depend on the size. The rest read the whole sketch. */
  private static final Set<String> FIXED_WORK =
      Set.of(
          "open and close",
          "health",
          "isEmpty",
          SCAN,
          "first",
          "count",
          "rank",
          "pollLast and put",
          PAGE + " members by rank");

  void run() throws Exception {
    SketchFile copy = SketchFile.at(Scratch.file("copy"));
    SketchFile snapshot = SketchFile.at(Scratch.file("snapshot"));
    byte[] export = sketch.toByteArray();
    Results.save(
        "Sizes of the survey's sketches, in MB",
        specimen.spec().typeName(),
        size,
        (double) sketch.sizeInBytes() / 1e6);
    whole(
        "create",
        () -> {
          copy.delete();
          copy.openOrCreate(specimen.spec()).close();
        });
    whole("replace", () -> copy.replace(sketch));
    whole("open and close", () -> copy.open(Sketch.class).close());
    whole("snapshot", () -> snapshot.writeSnapshotOf(sketch));
    whole("export", sketch::toByteArray);
    whole("import", () -> Sketch.fromBytes(export, Sketch.class).close());
    whole("verify", sketch::verify);
    whole("flush", sketch::flush);
    whole("statistics", sketch::statistics);
    whole("health", sketch::health);
    if (sketch instanceof Mergeable) {
      try (Mergeable target = (Mergeable) Subject.ready(specimen.spec().allocateDirect())) {
        whole("merge", () -> target.merge(sketch));
      }
    }
    copy.delete();
    snapshot.delete();
    reports();
  }

  private void reports() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    if (sketch instanceof FrequencySketch counts) {
      report("total", counts::total);
    }
    if (sketch instanceof TopKeysSketch top) {
      report("top(10)", () -> top.top(10));
      report("heavyHitters", top::heavyHitters);
    }
    if (sketch instanceof RangeCounter counter) {
      report("rank", () -> counter.rank(random.nextInt()));
      report("count", () -> counter.count(-random.nextInt(1 << 30), random.nextInt(1 << 30)));
      report("quantile", () -> counter.quantile(random.nextDouble()));
    }
    if (sketch instanceof DistinctCounter distinct) {
      report("estimate", distinct::estimate);
      report("overlap", () -> distinct.overlap(distinct));
    }
    if (sketch instanceof HyperLogLog distinct) {
      report("estimateUnion of 2", () -> HyperLogLog.estimateUnion(distinct, distinct));
    }
    if (sketch instanceof DistributionSketch values) {
      report("quantile", () -> values.quantile(0.99));
      report("mean", values::mean);
      report("distribution", values::distribution);
      report("intervals().next", values.intervals()::next);
    }
    if (sketch instanceof ExactTable table) {
      report("size", table::size);
      report("isEmpty", table::isEmpty);
    }
    if (sketch instanceof ExactSet set) {
      report("forEach", () -> set.forEach(key -> {}));
      report(SCAN, () -> set.scan(0, PAGE, key -> {}));
    }
    if (sketch instanceof ExactMap map) {
      report("forEach", () -> map.forEach((key, value) -> {}));
      report(SCAN, () -> map.scan(0, PAGE, (key, value) -> {}));
    }
    if (sketch instanceof CounterMap map) {
      report("top(10)", () -> map.top(10));
      report("forEach", () -> map.forEach((key, count) -> {}));
      report(SCAN, () -> map.scan(0, PAGE, (key, count) -> {}));
    }
    if (sketch instanceof SketchMap<?> map) {
      report("size", map::size);
      report("forEach", () -> map.forEach((key, inner) -> {}));
    }
    if (sketch instanceof SkipListSet set) {
      ScoredMember member = new ScoredMember();
      Cursor cursor = set.cursor();
      report("first", () -> set.first(member));
      report("count", () -> set.count(random.nextDouble(0.5), random.nextDouble(0.5, 1)));
      report(
          "pollLast and put",
          () -> {
            set.pollLast(member);
            set.put(member.memberAsLong(), random.nextDouble());
          });
      report(
          PAGE + " members by rank",
          () -> {
            long from = random.nextLong(specimen.held() - PAGE);
            for (cursor.byRank(from, from + PAGE); cursor.next(); ) {
              cursor.current();
            }
          });
    }
  }

  private void whole(String operation, IoAction action) throws IOException {
    Results.save(
        "Whole sketches, " + size + ", in milliseconds",
        specimen.spec().typeName(),
        operation,
        time(operation, action) / 1e6);
  }

  private void report(String operation, IoAction action) throws IOException {
    Results.save("Reports, in microseconds", row(operation), size, time(operation, action) / 1e3);
  }

  private String row(String operation) {
    return specimen.spec().typeName() + " " + operation;
  }

  private double time(String operation, IoAction action) throws IOException {
    double nanos = nanos(action);
    if (FIXED_WORK.contains(operation)) {
      growth.fixed(row(operation), nanos);
    } else {
      growth.linear(row(operation), nanos, sketch);
    }
    return nanos;
  }

  /**
   * Returns the median of short samples, or the time of one call if that takes all the time
   * allowed.
   */
  private static double nanos(IoAction action) throws IOException {
    DoubleStream.Builder samples = DoubleStream.builder();
    for (long end = System.nanoTime() + TIME_PER_FIGURE.toNanos(); System.nanoTime() < end; ) {
      long began = System.nanoTime();
      long elapsed = 0;
      int calls = 0;
      for (; elapsed < SAMPLE.toNanos(); elapsed = System.nanoTime() - began) {
        action.run();
        calls++;
      }
      samples.add((double) elapsed / calls);
    }
    return Result.median(samples.build());
  }
}
