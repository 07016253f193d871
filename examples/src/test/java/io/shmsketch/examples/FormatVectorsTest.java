package io.shmsketch.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.crash.Samples;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.FuseFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.quantile.WindowedQuantileSketch;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.DocExample;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The test vectors of the file format are what the sketches write, and every type has one. */
class FormatVectorsTest {
  private static final String FENCE = "text vector";
  private static final String KEY = "hello";
  private static final long SEED = 7;
  private static final long TIME = 1_700_000_000_000L;
  private static final Duration MINUTE = Duration.ofMinutes(1);

  // These offsets are the ones that the docs give, and do not come from the code.
  private static final int HASH = 12;
  private static final int PARAMETERS = 56;
  private static final int CHECKSUM = 120;
  private static final int LAYOUT = 124;
  private static final int INNER_SPEC = 176;

  /** One update of a new sketch, and the line that tells a reader what it was. */
  record Vector<T extends Sketch>(SketchSpec<T> spec, String what, Consumer<? super T> update) {
    @Override
    public String toString() {
      return spec.toString();
    }
  }

  static List<Vector<?>> vectors() {
    return List.of(
        added(BloomFilter.spec(100, 0.001)),
        added(CountingBloomFilter.spec(100, 0.01)),
        added(CuckooFilter.spec(100)),
        weighted(CountMinSketch.specOfSize(100, 3)),
        weighted(HeavyHitters.spec(0.1, 8)),
        seeded(RangeCounter.spec(16, 0.1), "add the value 1000", range -> range.add(1000)),
        added(HyperLogLog.spec(4)),
        new Vector<>(HyperLogLog.redisSpec(), "add hello", hll -> hll.add(KEY)),
        new Vector<>(HyperLogLog.dataSketchesSpec(4), "add hello", hll -> hll.add(KEY)),
        added(ThetaSketch.spec(16)),
        seeded(SkipListSet.spec(10, 8), "put hello with the score -1.5", set -> set.put(KEY, -1.5)),
        weighted(StreamSummary.spec(10, 8)),
        added(WindowedBloomFilter.spec(100, 0.01, MINUTE, 6)),
        added(WindowedBloomFilter.steadySpec(100, 0.01, MINUTE, 6)),
        weighted(WindowedCountMinSketch.spec(0.1, 0.1, MINUTE, 6)),
        added(WindowedHyperLogLog.spec(4, MINUTE, 6)),
        added(GrowingBloomFilter.spec(100, 0.01)),
        added(GrowingBloomFilter.spec(100, 1e-9)),
        seeded(ExactSet.spec(10, 8), "add hello", set -> set.add(KEY)),
        seeded(ExactSet.spec(10, MINUTE, 8), "add hello", set -> set.add(KEY)),
        seeded(CounterMap.spec(10, 8), "add -3 to hello", counts -> counts.addAndGet(KEY, -3)),
        seeded(
            RateLimiter.spec(10, 100, MINUTE, 100, 8),
            "take 3 permits for hello",
            limits -> limits.tryAcquire(KEY, 3)),
        seeded(
            ExactMap.spec(10),
            "put world under hello for a minute",
            map -> map.put(KEY, "world".getBytes(UTF_8), MINUTE)),
        seeded(
            ExactMap.spec(10),
            "put 200 zero bytes under hello",
            map -> map.put(KEY, new byte[200])),
        recorded(QuantileSketch.spec(0.01)),
        recorded(WindowedQuantileSketch.spec(0.01, MINUTE, 6)),
        weighted(WindowedHeavyHitters.spec(0.1, MINUTE, 6, 8)),
        seeded(
            SketchMap.spec(HyperLogLog.spec(4).withSeed(SEED), 1, 8),
            "add hello to the sketch of hello",
            map -> map.getOrCreate(KEY).add(KEY)));
  }

  private static <T extends Sketch> Vector<T> seeded(
      SketchSpec<T> spec, String what, Consumer<? super T> update) {
    return new Vector<>(spec.withSeed(SEED), what, update);
  }

  private static <T extends Sketch & KeySink> Vector<T> added(SketchSpec<T> spec) {
    KeyBatch key = new KeyBatch().add(KEY.getBytes(UTF_8));
    return seeded(spec, "add hello", sketch -> sketch.addAll(key));
  }

  private static <T extends FrequencySketch> Vector<T> weighted(SketchSpec<T> spec) {
    return seeded(spec, "add hello with the weight 3", sketch -> sketch.add(KEY, 3));
  }

  private static <T extends DistributionSketch> Vector<T> recorded(SketchSpec<T> spec) {
    return new Vector<>(
        spec,
        "record -1000 once, 0 twice and 1000 three times",
        sketch -> {
          sketch.record(-1000);
          sketch.record(0, 2);
          sketch.record(1000, 3);
        });
  }

  @ParameterizedTest
  @MethodSource("vectors")
  <T extends Sketch> void aVectorIsWhatTheSketchWrites(Vector<T> vector, @TempDir Path directory)
      throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      T sketch = Samples.onClock(store.openOrCreate("vector", vector.spec()), () -> TIME);
      vector.update().accept(sketch);
      requireInDocs(describe(vector, sketch.toByteArray()));
    }
  }

  @Test
  void soIsThatOfAFuseFilter() throws IOException {
    FuseFilter filter = FuseFilter.builder(0.01).withSeed(SEED).add(KEY).build();
    requireInDocs(
        describe(
            new Vector<>(filter.spec(), "build from hello", built -> {}), filter.toByteArray()));
  }

  private static void requireInDocs(String block) throws IOException {
    assertThat(DocExample.ofKind(FENCE))
        .extracting(DocExample::code)
        .withFailMessage("docs/format-vectors.md lacks:\n```%s\n%s```", FENCE, block)
        .contains(block);
  }

  @Test
  void everyTypeHasAVectorAndEveryVectorIsChecked() throws IOException {
    assertThat(vectors().stream().map(vector -> vector.spec().typeName()))
        .hasSameElementsAs(Samples.types().stream().map(SketchType::name).toList());
    assertThat(DocExample.ofKind(FENCE)).hasSize(vectors().size() + 1);
  }

  private static String describe(Vector<?> vector, byte[] export) {
    ByteBuffer bytes = ByteBuffer.wrap(export).order(ByteOrder.LITTLE_ENDIAN);
    SketchSpec<?> spec = vector.spec();
    StringBuilder block = new StringBuilder(spec.typeName() + ": " + vector.what() + "\n");
    block.append(
        String.format(
            Locale.ROOT,
            "layout %d, hash %d, seed %d, length %d\nparameters",
            Math.max(1, bytes.getShort(LAYOUT)),
            bytes.getShort(HASH),
            spec.seed(),
            export.length));
    StringBuilder parameters = new StringBuilder();
    for (int offset = PARAMETERS; offset < CHECKSUM; offset += Long.BYTES) {
      // No whole-number parameter is so large that it would be an ordinary double.
      double real = bytes.getDouble(offset);
      parameters.append(real > 1e-100 ? " " + real : " " + bytes.getLong(offset));
    }
    block.append(parameters.toString().replaceAll("( 0)+$", "")).append('\n');
    if (vector.what().contains(KEY)) {
      HashFunction hash =
          Arrays.stream(HashFunction.values())
              .filter(any -> any.id() == bytes.getShort(HASH))
              .findAny()
              .orElseThrow();
      block.append("h is 0x%016X\n".formatted(hash.hasher(spec.seed()).hash(KEY)));
    }
    for (int offset = INNER_SPEC; offset < export.length; offset += Long.BYTES) {
      if (bytes.getLong(offset) != 0) {
        block.append("word %s is 0x%016X\n".formatted(offset, bytes.getLong(offset)));
      }
    }
    return block.toString();
  }
}
