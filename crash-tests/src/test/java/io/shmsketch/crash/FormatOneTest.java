package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.internal.SketchTypes;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Files of format 1, as release 1 wrote them. They must open, whole, in every later release, and
 * are never regenerated. Each holds the longs from 0 to 11.
 */
class FormatOneTest {
  private static final int KEYS = 12;
  private static final EpochClock CLOCK = () -> 1_800_000_000_000L;

  @TempDir Path directory;

  private static byte[] released(String type) throws IOException {
    try (InputStream in =
        FormatOneTest.class.getResourceAsStream("/format-1/" + type + ".sketch")) {
      return in.readAllBytes();
    }
  }

  static Sketch onFixedClock(Sketch sketch) {
    if (sketch instanceof WindowedBloomFilter filter) {
      return filter.withClock(CLOCK);
    }
    if (sketch instanceof WindowedCountMinSketch counts) {
      return counts.withClock(CLOCK);
    }
    return sketch instanceof WindowedHyperLogLog distinct ? distinct.withClock(CLOCK) : sketch;
  }

  static byte[] written(SketchSpec<?> spec) {
    Sketch sketch = onFixedClock(spec.allocateDirect());
    Samples.add(sketch, 0, KEYS);
    return sketch.toByteArray();
  }

  @Test
  void everyTypeHasAFile() {
    assertThat(Samples.tinySpecs())
        .extracting(SketchSpec::typeName)
        .containsExactlyInAnyOrderElementsOf(SketchTypes.names());
  }

  @ParameterizedTest
  @MethodSource("io.shmsketch.crash.Samples#tinySpecs")
  void itOpensAnswersAndTakesUpdates(SketchSpec<?> spec) throws IOException {
    Path file = Files.write(directory.resolve("old.sketch"), released(spec.typeName()));
    try (Sketch sketch = onFixedClock(SketchFile.at(file).openOrCreate(spec))) {
      sketch.verify();
      assertThat(Samples.holds(sketch, KEYS)).isTrue();
      assertThat(sketch.statistics().count()).isCloseTo(KEYS, within(4L));
      Samples.add(sketch, KEYS, 20);
      assertThat(Samples.holds(sketch, 20)).isTrue();
    }
  }

  /** This pins every offset and formula too. */
  @ParameterizedTest
  @MethodSource("io.shmsketch.crash.Samples#tinySpecs")
  void theSameInputGivesTheSameBytes(SketchSpec<?> spec) throws IOException {
    assertThat(Arrays.mismatch(written(spec), released(spec.typeName()))).isEqualTo(-1);
  }
}
