package io.shmsketch.crash.frozen;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.crash.Reboot;
import io.shmsketch.crash.Samples;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.TopKeys;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.KeyStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Heavy hitters that release 2 filled with far more keys than they hold. Beside each file is the
 * report that release 2 gave of it, with a key, a lower bound and an estimate on each line.
 */
class CrowdedHeavyHittersTest {
  private static final Path FILES = Path.of("src", "test", "resources", "format-2-crowded");

  /**
   * The window had a third of these in each of three seconds, of which the last is {@link #END}.
   */
  private static final long[] KEYS = KeyStream.ZIPF.keys(30_000, 5000, 7);

  private static final long END = 1_700_000_002_000L;

  @TempDir Path directory;
  private long now = END;

  static List<SketchSpec<?>> specs() {
    return List.of(
        HeavyHitters.spec(0.05, 8),
        WindowedHeavyHitters.spec(0.1, Duration.ofSeconds(2), 2, 8),
        SketchMap.spec(HeavyHitters.spec(0.25, 8), 1, 8));
  }

  private static byte[] bytesOf(SketchSpec<?> spec) throws IOException {
    return Reboot.before(Files.readAllBytes(FILES.resolve(spec.typeName() + ".sketch")));
  }

  private SketchFile fileOf(SketchSpec<?> spec) throws IOException {
    return SketchFile.at(Files.write(directory.resolve("old"), bytesOf(spec)));
  }

  private TopKeysSketch countsIn(Sketch sketch) {
    return (TopKeysSketch)
        (sketch instanceof SketchMap<?> map ? map.get(1L) : Samples.onClock(sketch, () -> now));
  }

  private static void assertTrueTo(long[] keys, TopKeysSketch sketch) {
    Map<Long, Long> exact = new HashMap<>(KeyStream.counts(keys));
    assertThat(sketch.total()).isEqualTo(keys.length);
    long[] errors =
        LongStream.range(0, 10_000)
            .map(key -> sketch.estimate(key) - exact.getOrDefault(key, 0L))
            .toArray();
    long bound = sketch.errorBound();
    assertThat(Arrays.stream(errors).min().orElseThrow()).isNotNegative();
    assertThat(Arrays.stream(errors).filter(error -> error > bound).count())
        .isLessThan(errors.length / 256);
    assertThat(sketch.heavyHitters().complete()).isTrue();
    TopKeys report = sketch.top(10_000);
    assertThat(report.certain().get(0).keyAsLong()).isZero();
    for (KeyCount entry : report.entries()) {
      assertThat(exact.remove(entry.keyAsLong())).isBetween(entry.lowerBound(), entry.count());
    }
    assertThat(exact.values()).allMatch(count -> count <= report.maxOmitted());
  }

  @ParameterizedTest
  @MethodSource("specs")
  void everyKeyKeepsItsPlaceAndEveryBoundHolds(SketchSpec<?> spec) throws IOException {
    List<String> then = Files.readAllLines(FILES.resolve(spec.typeName() + ".txt"));
    SketchFile file = fileOf(spec);
    for (boolean writes : List.of(false, true)) {
      try (Sketch sketch = writes ? file.openOrCreate(spec) : file.openReadOnly(Sketch.class)) {
        TopKeysSketch counts = countsIn(sketch);
        assertTrueTo(KEYS, counts);
        TopKeys report = counts.top(10_000);
        Map<Long, KeyCount> byKey =
            report.entries().stream()
                .collect(Collectors.toMap(KeyCount::keyAsLong, entry -> entry));
        assertThat(byKey).hasSameSizeAs(then);
        for (String line : then) {
          long[] was = Arrays.stream(line.split(" ", -1)).mapToLong(Long::parseLong).toArray();
          assertThat(byKey).containsKey(was[0]);
          if (!spec.hasTime()) { // A window's bounds are now the sums of those of its slices.
            assertThat(byKey.get(was[0]).lowerBound()).isEqualTo(was[1]);
            assertThat(byKey.get(was[0]).count())
                .isBetween(was[2], Math.max(was[2], report.threshold()));
          }
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("specs")
  void itMergesIntoANewSketchAndTakesAdds(SketchSpec<?> spec) throws IOException {
    long[] twice = LongStream.concat(Arrays.stream(KEYS), Arrays.stream(KEYS)).toArray();
    SketchFile file = fileOf(spec);
    Sketch merged = Samples.onClock(spec.allocateDirect(), () -> now);
    try (Sketch old = file.openReadOnly(Sketch.class)) {
      ((Mergeable) merged).merge(Samples.onClock(old, () -> now));
    }
    assertTrueTo(KEYS, countsIn(merged));
    try (Sketch migrated = file.openOrCreate(spec)) {
      for (Sketch sketch : List.of(merged, migrated)) {
        countsIn(sketch).addAll(KEYS);
        assertTrueTo(twice, countsIn(sketch));
      }
    }
  }

  @Test
  void aWindowsSlicesKeepTheirAges() throws IOException {
    SketchSpec<?> spec = specs().get(1);
    try (Sketch sketch = fileOf(spec).openOrCreate(spec)) {
      now += 2000;
      assertTrueTo(Arrays.copyOfRange(KEYS, 20_000, 30_000), countsIn(sketch));
      now += 1000;
      assertThat(countsIn(sketch).estimate(0)).isZero();
    }
  }

  @Test
  void aCallersBufferIsReadAndRefusesAdds() throws IOException {
    for (SketchSpec<?> spec : specs().subList(0, 2)) {
      byte[] bytes = bytesOf(spec);
      TopKeysSketch old =
          countsIn(spec.attach(ByteBuffer.allocateDirect(bytes.length).put(bytes).flip()));
      assertThatThrownBy(() -> old.add(1)).hasMessageContaining("merge this sketch");
      assertThatThrownBy(() -> old.addAll(KEYS)).hasStackTraceContaining("merge this sketch");
      assertThatThrownBy(() -> old.merge(old)).hasMessageContaining("merge this sketch");
      assertTrueTo(KEYS, old);
    }
  }
}
