package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Maps in files, and every type of fixed size as their inner sketch. */
class SketchMapFileTest {
  private static final int KEYS = 100;
  private static final int GROUPS = 6;

  @TempDir Path directory;

  private SketchFile file() {
    return SketchFile.at(directory.resolve("map.sketch"));
  }

  static List<SketchSpec<?>> innerSpecs() {
    return Stream.concat(
            Samples.specs(10 * KEYS).stream(),
            Stream.of(
                ExactSet.spec(10 * KEYS, Duration.ofDays(1)),
                CounterMap.spec(10 * KEYS, Duration.ofDays(1))))
        .filter(spec -> ((Spec<?>) spec).layout().fixed().isPresent())
        .toList();
  }

  private static Sketch inner(Sketch map, long group) {
    return Objects.requireNonNull(SketchMap.cast(map, Sketch.class).get(group));
  }

  /** Odd groups stay empty, which shows that no sketch writes outside its own bytes. */
  private static void assertHoldsEvenGroups(Sketch map) throws IOException {
    map.verify();
    for (int group = 0; group < GROUPS; group++) {
      assertThat(Samples.holds(inner(map, group), KEYS)).isEqualTo(group % 2 == 0);
    }
  }

  @ParameterizedTest
  @MethodSource("innerSpecs")
  <T extends Sketch> void anInnerSketchIsAnOrdinaryOne(SketchSpec<T> spec) throws IOException {
    SketchSpec<SketchMap<T>> mapSpec = SketchMap.spec(spec, 1);
    try (SketchMap<T> map = file().openOrCreate(mapSpec);
        Sketch reader = file().openReadOnly(Sketch.class)) {
      List<T> kept = LongStream.range(0, GROUPS).mapToObj(map::getOrCreate).toList();
      T alone = map.innerSpec().allocateDirect();
      byte[] empty = alone.toByteArray();
      for (Sketch sketch : List.of(alone, kept.get(0), kept.get(2), kept.get(4))) {
        Samples.add(sketch, 0, KEYS);
      }
      kept.get(0).preTouch();
      kept.get(0).flush();
      kept.get(0).verify();
      assertHoldsEvenGroups(reader);
      assertHoldsEvenGroups(Sketch.fromBytes(reader.toByteArray(), Sketch.class));
      assertThat(kept.get(1).toByteArray()).isEqualTo(empty);
      Sketch exported = Sketch.fromBytes(inner(reader, 2).toByteArray(), Sketch.class);
      assertThat(exported.spec()).isEqualTo(alone.spec());
      assertThat(exported.statistics()).isEqualTo(alone.statistics());
      if (alone instanceof Mergeable) {
        SketchMap<T> merged = SketchMap.spec(map.innerSpec(), 1).allocateDirect();
        merged.merge(reader);
        assertHoldsEvenGroups(merged);
        ((Mergeable) kept.get(1)).merge(inner(reader, 0));
        ((Mergeable) kept.get(3)).merge(alone);
        assertThat(List.of(kept.get(1), kept.get(3))).allMatch(one -> Samples.holds(one, KEYS));
      }
      assertThatThrownBy(() -> Samples.add(inner(reader, 0), KEYS, KEYS + 1))
          .isInstanceOf(UnsupportedOperationException.class);
      file().delete();
      assertThatThrownBy(() -> Samples.add(kept.get(4), KEYS, KEYS + 1))
          .isInstanceOf(SketchRetiredException.class);
      assertThat(kept.get(4).isLive()).isFalse();
      assertThat(Samples.holds(kept.get(4), KEYS)).isTrue();
    }
  }

  @Test
  void openingComparesTheInnerSpec() throws IOException {
    SketchSpec<HyperLogLog> inner = HyperLogLog.spec(8).textKeys();
    file().openOrCreate(SketchMap.spec(inner, 10)).close();
    file().openOrCreate(SketchMap.spec(inner, 10)).close();
    List<SketchSpec<?>> others =
        List.of(
            HyperLogLog.spec(9), inner.withSeed(1), inner.longKeys(), CountMinSketch.spec(.1, .1));
    for (SketchSpec<?> other : others) {
      assertThatThrownBy(() -> file().openOrCreate(SketchMap.spec(other, 10)))
          .isInstanceOf(SpecMismatchException.class)
          .hasMessageContaining("has inner ");
    }
  }

  @Test
  void aRandomInnerSeedIsDrawnOnceForEachMap() throws IOException {
    Spec<HyperLogLog> inner =
        Spec.withRandomSeed(((Spec<HyperLogLog>) HyperLogLog.spec(8)).layout());
    SketchSpec<SketchMap<HyperLogLog>> spec = SketchMap.spec(inner, 1);
    try (SketchMap<HyperLogLog> first = file().openOrCreate(spec);
        SketchMap<HyperLogLog> second = file().openOrCreate(spec)) {
      long seed = first.getOrCreate("a").spec().seed();
      assertThat(second.getOrCreate("b").spec().seed()).isEqualTo(seed);
      assertThat(spec.allocateDirect().getOrCreate("a").spec().seed()).isNotIn(0L, seed);
    }
  }

  @Test
  void neitherAMapNorASketchMergesIntoItselfThroughAnotherHandle() throws IOException {
    SketchSpec<SketchMap<CountMinSketch>> spec = SketchMap.spec(CountMinSketch.spec(.1, .1), 1);
    try (SketchMap<CountMinSketch> map = file().openOrCreate(spec);
        Sketch reader = file().openReadOnly(Sketch.class)) {
      map.getOrCreate(1).add(1);
      assertThatThrownBy(() -> map.merge(reader)).hasMessageContaining("into itself");
      assertThatThrownBy(() -> map.getOrCreate(1).merge(inner(reader, 1)))
          .hasMessageContaining("into itself");
    }
  }

  /** A memory is cut into buffers of 1 GiB, and one of these sketches lies across the first cut. */
  @Tag("large")
  @Test
  void aSketchMayLieAcrossTwoBuffers() throws IOException {
    int groups = 5;
    long[] keys = LongStream.range(0, 100_000).toArray();
    SketchSpec<CountMinSketch> inner = CountMinSketch.specOfSize(30_000_001, 1);
    try (SketchMap<CountMinSketch> map = file().openOrCreate(SketchMap.spec(inner, groups))) {
      assertThat(map.sizeInBytes()).isGreaterThan(1L << 30);
      LongStream.range(0, groups).forEach(group -> map.getOrCreate(group).addAll(keys));
      map.forEach((group, counts) -> assertThat(counts.total()).isEqualTo(keys.length));
      assertThat(Arrays.mismatch(inner(map, 0).toByteArray(), inner(map, 4).toByteArray()))
          .isEqualTo(-1);
    }
  }

  @Test
  void manyKeysTakeLittleSpaceAndFewMappings() throws IOException {
    aMillionKeysTakeLittleSpaceAndFewMappings(50_000, 6, 100);
  }

  @Tag("large")
  @ParameterizedTest
  @CsvSource({"1000000, 4, 1", "1000000, 8, 1000", "1000000, 8, 1000000", "1000000, 8, 240000"})
  void aMillionKeysTakeLittleSpaceAndFewMappings(int keys, int precision, int capacity)
      throws IOException {
    Path path = directory.resolve("map.sketch");
    SketchSpec<SketchMap<HyperLogLog>> spec = SketchMap.spec(HyperLogLog.spec(precision), capacity);
    try (SketchMap<HyperLogLog> map = file().openOrCreate(spec)) {
      for (long key = 0; key < keys; key++) {
        map.getOrCreate("/articles/" + (10_000_000_000_000L + key)).add(key);
      }
      long overhead = Files.size(path) / keys - (1 << precision) - 24; // the key has 24 bytes
      // A file grows by an eighth while an eighth is left, which makes 9/7 of what is needed.
      long spare = capacity < keys ? (1L << precision) * 2 / 7 : 0;
      assertThat(overhead).isLessThanOrEqualTo(100 + spare);
      try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
        assertThat(mappings.filter(line -> line.contains(directory.toString())).count())
            .isBetween(1L, 200L);
      }
    }
    try (SketchMap<HyperLogLog> map = file().openOrCreate(spec)) {
      assertThat(map.size()).isEqualTo(keys);
      map.forEach((key, visitors) -> assertThat(visitors.estimate()).isOne());
    }
  }
}
