package io.shmsketch.crash.frozen;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.FuseFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.quantile.ValueRange;
import io.shmsketch.quantile.WindowedQuantileSketch;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A file of format 2 or later that is kept in the tests, and how it was made. Each is a closed file
 * that holds the {@link History}. A released file is never written again. To write those that are
 * missing, such as that of a new type, run this in the project's root:
 *
 * <pre>
 * mvn -q -DskipTests -pl cli,:crash-tests -am package
 * tests=$(ls -d verification/{testkit,crash-tests}/target/*classes | paste -sd:)
 * java -cp cli/target/shmsketch.jar:$tests io.shmsketch.crash.frozen.FrozenFile
 * </pre>
 */
record FrozenFile(int format, String variant, SketchSpec<?> spec, Origin origin) {
  static final int RESIZED_CAPACITY = 120;

  private static final int CAPACITY = 80;
  private static final int KEY_BYTES = 32;
  private static final double FPP = 1e-6;

  /** What happened to a file after it was filled. */
  enum Origin {
    CLOSED,
    RESIZED,
    SNAPSHOT
  }

  static Path directoryOf(int format) {
    return Path.of("src", "test", "resources", "format-" + format);
  }

  /** Each sketch has so much room that it answers for every key exactly. */
  static List<FrozenFile> all() {
    return Stream.concat(
            Stream.concat(ofFormatTwo().stream(), ofBothFormats().stream()),
            Stream.concat(ofFormatThree().stream(), ofBothFormats().stream())
                .map(file -> new FrozenFile(3, file.variant, file.spec, file.origin)))
        .toList();
  }

  /** Release 3 gave these a new layout, so each has a file in either format. */
  private static List<FrozenFile> ofBothFormats() {
    Duration window = History.WINDOW;
    int slices = History.SLICES;
    ValueRange range = ValueRange.signed(1, 1e5);
    return List.of(
        closed("", ExactSet.spec(CAPACITY, KEY_BYTES).textKeys()),
        closed("-grown", ExactSet.spec(1, History.LONG_KEY_BYTES)),
        singleWriter(ExactSet.spec(1, Long.BYTES).longKeys()),
        resized(ExactSet.spec(1, KEY_BYTES)),
        closed("", CounterMap.spec(CAPACITY, KEY_BYTES)),
        closed("-grown", CounterMap.spec(1, History.LONG_KEY_BYTES).withSeed(7)),
        closed("-ttl", CounterMap.spec(CAPACITY, window, KEY_BYTES)),
        snapshot(CounterMap.spec(1, KEY_BYTES)),
        closed("", RateLimiter.spec(CAPACITY, 1, History.PERIOD, History.BURST, KEY_BYTES)),
        singleWriter(HeavyHitters.spec(0.04, KEY_BYTES)),
        closed("", WindowedHeavyHitters.spec(0.1, window, slices, KEY_BYTES)),
        closed("", QuantileSketch.spec(0.02, range)),
        closed("", WindowedQuantileSketch.spec(0.02, window, slices, range)),
        closed("-of-hll", SketchMap.spec(HyperLogLog.spec(8).withSeed(7), 1, KEY_BYTES)),
        closed(
            "-of-windows-grown",
            SketchMap.spec(WindowedCountMinSketch.spec(0.1, 0.01, window, slices), 1, KEY_BYTES)));
  }

  /** These are the types and options that release 3 added, and one that it only took over. */
  private static List<FrozenFile> ofFormatThree() {
    Duration window = History.WINDOW;
    int slices = History.SLICES;
    return List.of(
        closed("", BloomFilter.spec(CAPACITY, FPP)),
        closed("-ttl", ExactSet.spec(CAPACITY, window, KEY_BYTES).withSizeLimit(1 << 20)),
        closed("-event-time", ExactSet.spec(CAPACITY, window, KEY_BYTES).onEventTime()),
        closed("-grown", ExactMap.spec(1, History.LONG_KEY_BYTES)),
        snapshot(ExactMap.spec(CAPACITY, KEY_BYTES)),
        closed(
            "-event-time", WindowedCountMinSketch.spec(0.02, 0.01, window, slices).onEventTime()),
        closed(
            "-of-sets",
            SketchMap.spec(ExactSet.spec(CAPACITY, window, KEY_BYTES).withSeed(7), 1, KEY_BYTES)),
        closed("-datasketches", HyperLogLog.dataSketchesSpec(10)),
        closed("", ThetaSketch.spec(CAPACITY)),
        closed("", fuseFilter().spec()));
  }

  private static FuseFilter fuseFilter() {
    FuseFilter.Builder builder = FuseFilter.builder(FPP);
    Sketch likeIt = builder.build();
    IntStream.range(0, History.KEYS).forEach(key -> builder.add(History.bytesOf(likeIt, key)));
    return builder.build();
  }

  /**
   * A type whose layout is that of release 1 is in format 2 only with a flag, so its file has a
   * single writer.
   */
  private static List<FrozenFile> ofFormatTwo() {
    Duration window = History.WINDOW;
    int slices = History.SLICES;
    return List.of(
        singleWriter(BloomFilter.spec(CAPACITY, FPP).textKeys()),
        singleWriter(CountingBloomFilter.spec(CAPACITY, FPP)),
        singleWriter(CuckooFilter.spec(CAPACITY).longKeys()),
        singleWriter(CountMinSketch.specOfSize(256, 5).withSeed(7)),
        singleWriter(RangeCounter.spec(8, 0.05)),
        singleWriter(HyperLogLog.spec(10)),
        singleWriter(SkipListSet.spec(CAPACITY, KEY_BYTES)),
        resized(SkipListSet.spec(CAPACITY, KEY_BYTES)),
        closed("", StreamSummary.spec(CAPACITY, KEY_BYTES)),
        singleWriter(StreamSummary.spec(CAPACITY, KEY_BYTES)),
        resized(StreamSummary.spec(CAPACITY, KEY_BYTES)),
        singleWriter(WindowedBloomFilter.spec(CAPACITY, FPP, window, slices)),
        closed("-steady", WindowedBloomFilter.steadySpec(2 * CAPACITY, FPP, window, slices)),
        singleWriter(WindowedCountMinSketch.spec(0.02, 0.01, window, slices)),
        singleWriter(WindowedHyperLogLog.spec(8, window, slices)),
        closed("", GrowingBloomFilter.spec(CAPACITY, FPP)),
        closed("-grown", GrowingBloomFilter.spec(2, FPP)),
        closed("-fingerprints-grown", GrowingBloomFilter.spec(2, 1e-9)),
        closed("-mixed-grown", GrowingBloomFilter.spec(1, 1e-8)),
        snapshot(GrowingBloomFilter.spec(2, FPP)),
        closed("-ttl", ExactSet.spec(CAPACITY, window, KEY_BYTES)),
        closed("-ttl-long-keys", ExactSet.spec(CAPACITY, window, History.LONG_KEY_BYTES)),
        closed(
            "-long-keys",
            RateLimiter.spec(CAPACITY, 1, History.PERIOD, History.BURST, History.LONG_KEY_BYTES)),
        singleWriter(SketchMap.spec(BloomFilter.spec(CAPACITY, FPP).longKeys(), 1, KEY_BYTES)));
  }

  private static FrozenFile closed(String variant, SketchSpec<?> spec) {
    return new FrozenFile(2, variant, spec, Origin.CLOSED);
  }

  private static FrozenFile singleWriter(SketchSpec<?> spec) {
    return closed("-single-writer", spec.singleWriter());
  }

  private static FrozenFile resized(SketchSpec<?> spec) {
    return new FrozenFile(2, "-resized", spec, Origin.RESIZED);
  }

  private static FrozenFile snapshot(SketchSpec<?> spec) {
    return new FrozenFile(2, "-snapshot", spec, Origin.SNAPSHOT);
  }

  String name() {
    return spec.typeName() + variant + ".sketch";
  }

  Path path() {
    return directoryOf(format).resolve(name());
  }

  private void write(Path target) throws IOException {
    Path scratch = Files.createTempDirectory("frozen");
    try {
      Path path = scratch.resolve(name());
      if (spec.type().handleClass() == FuseFilter.class) {
        SketchFile.at(path).replace(fuseFilter());
      }
      try (Sketch sketch = SketchFile.at(path).openOrCreate(spec)) {
        History.apply(sketch, 0, sketch.isReadOnly() ? 0 : History.KEYS);
        if (origin == Origin.SNAPSHOT) {
          path = scratch.resolve("snapshot.sketch");
          SketchFile.at(path).writeSnapshotOf(sketch);
        }
      }
      if (origin == Origin.RESIZED) {
        SketchFile.at(path).resize(RESIZED_CAPACITY);
      }
      Files.write(target, Files.readAllBytes(path));
    } finally {
      Directories.delete(scratch);
    }
  }

  @Override
  public String toString() {
    return "format " + format + ", " + name();
  }

  /** Writes the files that are missing, and prints their names. */
  public static void main(String[] args) throws IOException {
    for (FrozenFile file : all()) {
      Path target = Path.of("verification", "crash-tests").resolve(file.path());
      if (!Files.exists(target)) {
        file.write(target);
        System.out.println(target);
      }
    }
  }
}
