package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.type.Header;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Files of format 1, as release 1 wrote them. They must open, whole, in every later release, and
 * are never regenerated.
 */
class FormatOneTest {
  private static final Path FILES = Path.of("src", "test", "resources", "format-1");
  private static final EpochClock CLOCK = () -> 1_800_000_000_000L;

  private static final Duration WINDOW = Duration.ofDays(3000);

  @TempDir Path directory;

  /** A file that holds the longs below {@code keys}, and has room for 8 more. */
  record Released(String name, SketchSpec<?> spec, int keys) {
    byte[] bytes() throws IOException {
      return Files.readAllBytes(FILES.resolve(name + ".sketch"));
    }

    byte[] writtenNow() {
      Sketch sketch = Samples.onClock(spec.allocateDirect(), CLOCK);
      Samples.add(sketch, 0, keys);
      return sketch.toByteArray();
    }

    @Override
    public String toString() {
      return name;
    }
  }

  /** One file of each type, and one for each formula that a tiny sketch does not reach. */
  static Stream<Released> files() {
    return Stream.concat(
        Stream.<SketchSpec<?>>of(
                BloomFilter.spec(20, 0.01),
                CountingBloomFilter.spec(20, 0.01),
                CuckooFilter.spec(20),
                GrowingBloomFilter.spec(2, 0.001),
                WindowedBloomFilter.spec(20, 0.01, WINDOW, 1),
                CountMinSketch.spec(0.25, 0.01),
                WindowedCountMinSketch.spec(0.25, 0.01, WINDOW, 1),
                HeavyHitters.spec(0.25, 24),
                StreamSummary.spec(4, 24),
                RangeCounter.spec(12, 0.25, 4),
                HyperLogLog.spec(4),
                WindowedHyperLogLog.spec(4, WINDOW, 1),
                SkipListSet.spec(20, 24))
            .map(spec -> new Released(spec.typeName(), spec, 12)),
        Stream.of(
            new Released("bloom-quads", BloomFilter.spec(2000, 0.02).withSeed(7).textKeys(), 1500),
            new Released("bloom-partitions", BloomFilter.spec(500, 1e-9).longKeys(), 400),
            new Released("counting-bloom-partitions", CountingBloomFilter.spec(200, 1e-6), 150),
            new Released("cuckoo-moved", CuckooFilter.spec(5000), 4990),
            new Released("hll-redis", HyperLogLog.redisSpec(), 5000),
            new Released("sorted-set-levels", SkipListSet.spec(400, 8), 390)));
  }

  static Stream<Released> filesOfUnchangedLayouts() {
    return files()
        .filter(released -> !List.of("stream-summary", "heavy-hitters").contains(released.name));
  }

  @Test
  void everyTypeHasAFile() {
    assertThat(files().map(Released::name))
        .containsAll(SketchType.all().stream().limit(13).map(SketchType::name).toList());
  }

  @ParameterizedTest
  @MethodSource("files")
  void itOpensAnswersAndTakesUpdates(Released released) throws IOException {
    Path file = Files.write(directory.resolve("old.sketch"), released.bytes());
    int keys = released.keys;
    try (Sketch sketch = Samples.onClock(SketchFile.at(file).openOrCreate(released.spec), CLOCK)) {
      sketch.verify();
      assertThat(Samples.holds(sketch, keys)).isTrue();
      assertThat(sketch.statistics().count()).isCloseTo(keys, within(4L + keys / 50));
      Samples.add(sketch, keys, keys + 8);
      assertThat(Samples.holds(sketch, keys + 8)).isTrue();
    }
  }

  /** This pins every offset and formula too. Only the growing filter has other parameters. */
  @ParameterizedTest
  @MethodSource("filesOfUnchangedLayouts")
  void theSameInputGivesTheSameBytes(Released released) throws IOException {
    byte[] now = asFormatOne(released.writtenNow());
    byte[] then = released.bytes();
    int from = released.name.equals("growing-bloom") ? Header.BYTES : 0;
    assertThat(Arrays.mismatch(now, from, now.length, then, from, then.length)).isEqualTo(-1);
  }

  @Test
  void aSummaryIsReadAsItIsAndMigratedByItsFirstWriter() throws IOException {
    byte[] bytes = Files.readAllBytes(FILES.resolve("stream-summary.sketch"));
    SketchSpec<StreamSummary> spec = StreamSummary.spec(4, 24);
    StreamSummary old = spec.attach(ByteBuffer.allocateDirect(bytes.length).put(bytes).flip());
    old.verify();
    assertThat(old.total()).isEqualTo(12);
    assertThat(old.top(9).entries()).hasSize(4);
    assertThatThrownBy(() -> old.add(1)).hasMessageContaining("merge this summary");
    StreamSummary merged = spec.allocateDirect();
    merged.merge(old);
    assertThat(merged.total()).isEqualTo(12);
    assertThat(IntStream.range(0, 20))
        .allMatch(key -> merged.estimate(key) == Math.max(old.estimate(key), old.errorBound()));

    Path file = Files.write(directory.resolve("old.sketch"), bytes);
    try (StreamSummary migrated = SketchFile.at(file).openOrCreate(spec)) {
      assertThat(Files.size(file)).isEqualTo(spec.sizeInBytes()).isNotEqualTo(bytes.length);
      assertThat(migrated.top(9)).isEqualTo(old.top(9));
    }
  }

  /** These are live files, not exports: they have layers of their own, a boot, and used logs. */
  @Test
  void aStoreOpensAndGoesOn() throws IOException {
    for (String name : Directories.names(FILES.resolve("store"))) {
      Files.copy(FILES.resolve("store").resolve(name), directory.resolve(name));
    }
    try (SketchStore store = SketchStore.open(directory)) {
      GrowingBloomFilter filter = store.open("grown", GrowingBloomFilter.class);
      assertThat(filter.layerCount()).isEqualTo(3);
      assertThat(IntStream.range(0, 100)).noneMatch(i -> filter.add("clé " + i));
      Samples.add(filter, 0, 1000);
      assertThat(Samples.holds(filter, 1000)).isTrue();

      SkipListSet set = store.open("thinned", SkipListSet.class);
      assertThat(IntStream.range(0, 100)).allMatch(i -> set.rank("clé " + 3 * i) == i);
      Samples.add(set, 0, 200);
      assertThat(set.size()).isEqualTo(300);
      set.verify();
    }
  }

  /** A filter with several segments is too large to keep, so this is the checksum of its file. */
  @Test
  void aLargeCuckooFilterKeepsItsBytes() {
    SketchSpec<CuckooFilter> spec = CuckooFilter.spec(1_000_000);
    assertThat(spec.parameters()).containsEntry("segments", 4L);
    CRC32C crc = new CRC32C();
    crc.update(asFormatOne(new Released("large", spec, 1000).writtenNow()));
    assertThat(crc.getValue()).isEqualTo(0x1DE90066L);
  }

  private static byte[] asFormatOne(byte[] sketch) {
    HeaderBytes header = new HeaderBytes(sketch);
    header.fields().putChar(HeaderBytes.VERSION_OFFSET, (char) 1);
    header.fields().putChar(HeaderBytes.LAYOUT_VERSION_OFFSET, (char) 0);
    System.arraycopy(header.withChecksum().toByteArray(), 0, sketch, 0, Header.BYTES);
    return sketch;
  }
}
