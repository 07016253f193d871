package io.shmsketch.benchmarks.suites;

import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.report.Report;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.testkit.KeyStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.apache.datasketches.frequencies.LongsSketch;

/** Heavy hitters and Stream-Summary beside their peers, finding the top keys of a Zipf stream. */
final class TopKeysSuite extends Suite {
  private static final int PLACES = 1000;

  /**
   * The smallest map for which DataSketches promises an error below one part in {@link #PLACES}.
   */
  private static final int MAP_SIZE = 4096;

  private static final int CHECKED_KEYS = 100;
  private static final int CHECKED_STREAM = 1 << 19;

  /** A sketch of any library. */
  private record Counter(LongConsumer add, LongUnaryOperator estimate) {}

  TopKeysSuite() {
    for (String mode : MODES) {
      timeOurs("Heavy hitters", mode, () -> HeavyHitters.spec(1.0 / PLACES, Long.BYTES));
      timeOurs("Stream-Summary", mode, () -> StreamSummary.spec(PLACES, Long.BYTES));
    }
    String streamLib = "Top keys add: stream-lib";
    timeAdds(streamLib, TopKeysSuite::streamLib);
    timeAdds(
        "Top keys add: DataSketches",
        () -> {
          LongsSketch sketch = new LongsSketch(MAP_SIZE);
          return new Counter(sketch::update, sketch::getEstimate);
        });

    goal("Heavy hitters add" + ALONE, streamLib, 2);
    goal("Heavy hitters batch add" + ALONE, "Top keys add: DataSketches", 1);
    goal("Heavy hitters add" + ALONE, "Top keys add: DataSketches", 1);
    goal("Stream-Summary add" + ALONE, "Top keys add: DataSketches", 1);
    goal("Heavy hitters add", streamLib, 1);
    goal("Stream-Summary add" + ALONE, streamLib, 1);
    goal("Stream-Summary add", streamLib, 0.33);

    survey(
        HeavyHitters.spec(0.01, Specimen.MAX_KEY_BYTES),
        HeavyHitters.spec(2.7e-6, Long.BYTES),
        4 << 20);
    survey(
        StreamSummary.spec(PLACES, Specimen.MAX_KEY_BYTES),
        StreamSummary.spec(1 << 20, Long.BYTES),
        1 << 20);
  }

  private void timeOurs(
      String type, String mode, Supplier<SketchSpec<? extends TopKeysSketch>> spec) {
    timeAdds(
        type + " add" + mode,
        () -> {
          TopKeysSketch sketch = Scratch.mapped(in(mode, spec.get()));
          return new Counter(sketch::add, sketch::estimate);
        });
    time(
        type + " batch add" + mode,
        () -> Loop.batch(Keys.zipf(), Scratch.mapped(in(mode, spec.get()))::addAll));
  }

  private void timeAdds(String name, Callable<Counter> maker) {
    time(
        name,
        () -> Loop.updating(Keys.zipf(), maker.call().add()).withFacts(() -> error(maker.call())));
  }

  private static Counter streamLib() {
    var sketch = new com.clearspring.analytics.stream.StreamSummary<Long>(PLACES);
    return new Counter(
        sketch::offer,
        key ->
            sketch.topK(PLACES).stream()
                .filter(entry -> entry.getItem() == key)
                .mapToLong(entry -> entry.getCount())
                .sum());
  }

  /** Measures the worst error among the most frequent keys, as a share of the stream. */
  private static String error(Counter empty) throws IOException {
    long[] stream = new long[CHECKED_STREAM];
    Keys.zipf().fill(stream);
    Arrays.stream(stream).forEach(empty.add());
    Map<Long, Long> counts = KeyStream.counts(stream);
    long worst =
        Keys.first(CHECKED_KEYS)
            .map(key -> Math.abs(empty.estimate().applyAsLong(key) - counts.getOrDefault(key, 0L)))
            .max()
            .orElseThrow();
    return "top %d within %s%% of the total"
        .formatted(CHECKED_KEYS, Report.number(100.0 * (double) worst / CHECKED_STREAM));
  }
}
