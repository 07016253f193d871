package io.shmsketch.chronicle;

import static io.shmsketch.chronicle.ChronicleSketches.KEYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Race;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.bytes.MappedBytes;
import net.openhft.chronicle.bytes.RandomDataInput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChronicleSketchesTest {
  private static final SketchSpec<BloomFilter> SPEC = BloomFilter.spec(1000, 1e-6);

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 8, 19, 64})
  void bytesAreKeysWithoutAllocation(int length) {
    byte[] key = new byte[length];
    new SplittableRandom(1).nextBytes(key);
    Bytes<?> direct = Bytes.allocateElasticDirect(99).writeInt(7).write(key).readPosition(4);
    Bytes<?> heap = Bytes.allocateElasticOnHeap(99).writeInt(7).write(key).readPosition(4);
    BloomFilter filter = SPEC.allocateDirect();
    SkipListSet set = SkipListSet.spec(4).allocateDirect();
    HeavyHitters counts = HeavyHitters.spec(0.1).allocateDirect();
    HyperLogLog distinct = HyperLogLog.spec(14).allocateDirect();
    for (RandomDataInput source : List.of(direct, heap, direct.bytesStore())) {
      Runnable use =
          () -> {
            filter.add(source, 4, length, KEYS);
            set.increment(source, 4, length, KEYS, 1);
            counts.add(source, 4, length, KEYS);
            distinct.add(source, 4, length, KEYS);
          };
      assertThat(Allocations.of(use)).isZero();
      assertThatThrownBy(() -> filter.add(source, 4, 1 << 16, KEYS))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
    distinct.add(key);
    assertThat(List.of(filter.estimatedCount(), set.size(), distinct.estimate())).containsOnly(1L);
    assertThat(filter.mightContain(key) && filter.mightContain(direct) && filter.mightContain(heap))
        .isTrue();
    assertThat(set.score(key)).isEqualTo((double) counts.estimate(direct)).isPositive();
    assertThat(direct.readPosition()).isEqualTo(4);
    direct.releaseLast();
  }

  @Test
  void aSketchLivesInANativeStoreAndKeepsItReserved() throws IOException {
    SketchSpec<SkipListSet> spec = SkipListSet.spec(100);
    BytesStore<?, ?> store = BytesStore.nativeStoreWithFixedCapacity(64 + spec.sizeInBytes());
    assertThatThrownBy(() -> ChronicleSketches.format(spec, store, 72))
        .hasMessageContaining("contiguous");
    assertThatThrownBy(() -> ChronicleSketches.format(spec, store, 4))
        .hasMessageContaining("aligned");
    assertThatThrownBy(() -> ChronicleSketches.attach(store, 0, Sketch.class))
        .isInstanceOf(SketchFormatException.class);
    try (SkipListSet first = ChronicleSketches.format(spec, store, 64);
        SkipListSet second = ChronicleSketches.attach(store, 64, SkipListSet.class)) {
      first.put("a", 2);
      assertThat(second.score("a")).isEqualTo(2);
      assertThat(store.refCount()).isEqualTo(3);
    }
    store.releaseLast();
    assertThatThrownBy(() -> ChronicleSketches.format(SPEC, Bytes.allocateElasticOnHeap(9999), 0))
        .hasMessageContaining("native");
  }

  @Test
  void aRefusedFormatDoesNotLengthenTheFile() throws IOException {
    try (MappedBytes bytes = MappedBytes.mappedBytes(directory.resolve("f").toFile(), 1 << 16, 0)) {
      long before = bytes.mappedFile().actualSize();
      assertThatThrownBy(() -> ChronicleSketches.format(ExactSet.spec(10), bytes, 1 << 20))
          .hasMessageContaining("growing");
      assertThatThrownBy(() -> ChronicleSketches.format(SPEC, bytes, (1 << 20) + 4))
          .hasMessageContaining("aligned");
      assertThat(bytes.mappedFile().actualSize()).isEqualTo(before);
    }
  }

  @Test
  void closingTheMappingAndThenTheSketchUnderAReaderDoesNotCrash() throws Exception {
    MappedBytes bytes = MappedBytes.mappedBytes(directory.resolve("f").toFile(), 1 << 20, 0);
    BloomFilter filter = ChronicleSketches.format(SPEC, bytes, 4096);
    bytes.writeByte(0, 0);
    BytesStore<?, ?> store = bytes.bytesStore();
    filter.add(1);
    filter.flush();
    Race.run(
        2,
        thread -> {
          if (thread == 0) {
            bytes.close();
            Thread.sleep(100);
            assertThat(filter.mightContain(1)).isTrue();
            filter.close();
          } else {
            assertThatThrownBy(() -> LongStream.iterate(1, key -> 1).forEach(filter::mightContain))
                .hasMessageContaining("closed");
          }
        });
    for (int attempt = 0; attempt < 100 && store.refCount() > 0; attempt++) {
      System.gc();
      Thread.sleep(10);
    }
    assertThat(store.refCount()).isZero();
    try (MappedBytes again =
            MappedBytes.singleMappedBytes(directory.resolve("f").toFile(), 1 << 20, true);
        BloomFilter reader = ChronicleSketches.attach(again, 4096, BloomFilter.class)) {
      assertThat(reader.isReadOnly() && reader.mightContain(1)).isTrue();
    }
  }

  @Test
  void aSketchMaySpanChunksButNotPassTheCapacity() throws IOException {
    try (MappedBytes bytes = MappedBytes.mappedBytes(directory.resolve("f").toFile(), 1 << 16, 0)) {
      for (long offset : new long[] {(1 << 16) - 64, 3 << 16}) {
        try (BloomFilter filter = ChronicleSketches.format(SPEC, bytes, offset);
            BloomFilter same = ChronicleSketches.attach(bytes, offset, BloomFilter.class)) {
          assertThat(filter.add(1) && same.mightContain(1)).isTrue();
          assertThat(bytes.readByte(offset)).isEqualTo((byte) 'S');
        }
      }
    }
    try (MappedBytes one =
        MappedBytes.singleMappedBytes(directory.resolve("g").toFile(), 1 << 16)) {
      assertThatThrownBy(() -> ChronicleSketches.format(SPEC, one, (1 << 16) - 64))
          .hasMessageContaining("contiguous");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"single", "chunked", "whole"})
  void everyViewOfAReadOnlyMappingGivesAReadOnlyHandle(String kind) throws IOException {
    File file = directory.resolve("f").toFile();
    try (MappedBytes bytes = MappedBytes.singleMappedBytes(file, 1 << 20);
        SkipListSet set = ChronicleSketches.format(SkipListSet.spec(10), bytes, 0)) {
      set.put("a", 1);
    }
    try (MappedBytes bytes =
        switch (kind) {
          case "single" -> MappedBytes.singleMappedBytes(file, 1 << 20, true);
          case "chunked" -> MappedBytes.mappedBytes(file, 1 << 20, 0, true);
          default -> MappedBytes.readOnly(file);
        }) {
      assertThat(bytes.readByte(0)).isEqualTo((byte) 'S');
      Bytes<?> view = bytes.bytesStore().bytesForRead();
      for (BytesStore<?, ?> home : List.<BytesStore<?, ?>>of(bytes, bytes.bytesStore(), view)) {
        try (SkipListSet set = ChronicleSketches.attach(home, 0, SkipListSet.class)) {
          assertThat(set.isReadOnly()).isTrue();
          assertThatThrownBy(() -> set.put("b", 2))
              .isInstanceOf(UnsupportedOperationException.class);
          set.preTouch();
          set.flush();
          assertThat(set.score("a")).isEqualTo(1);
        }
        assertThatThrownBy(() -> ChronicleSketches.format(SPEC, home, 0))
            .hasMessageContaining("read-only");
      }
      view.releaseLast();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void flushCleansEveryPageEvenOfARenamedFile(boolean throughItsStore) throws IOException {
    assumeTrue(Files.getFileStore(directory).type().matches("ext4|xfs|btrfs"), "needs a disk");
    Path file = directory.resolve("f");
    try (MappedBytes bytes = MappedBytes.singleMappedBytes(file.toFile(), 1 << 20);
        BloomFilter filter =
            ChronicleSketches.format(SPEC, throughItsStore ? bytes.bytesStore() : bytes, 0)) {
      Path renamed = Files.move(file, directory.resolve("renamed")).toRealPath();
      filter.add(1);
      assumeTrue(dirtyKibibytes(renamed) > 0, "the kernel has written the pages already");
      filter.flush();
      assertThat(dirtyKibibytes(renamed)).isZero();
    }
  }

  /** Asks the kernel how much of this process's mappings of a file is not yet on the disk. */
  private static long dirtyKibibytes(Path file) throws IOException {
    long dirty = 0;
    boolean inFile = false;
    for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
      if (line.matches("[0-9a-f]+-.*")) {
        inFile = line.endsWith(" " + file);
      } else if (inFile && line.contains("_Dirty:")) {
        dirty += Long.parseLong(line.replaceAll("\\D", ""));
      }
    }
    return dirty;
  }

  @Test
  void exportsGoThroughBytes() throws IOException {
    BloomFilter filter = SPEC.allocateDirect();
    filter.add("a");
    Bytes<?> bytes = Bytes.allocateElasticOnHeap();
    ChronicleSketches.writeTo(filter, bytes);
    assertThat(bytes.toByteArray()).isEqualTo(filter.toByteArray());
    bytes.writeInt(42);
    assertThatThrownBy(() -> ChronicleSketches.readFrom(bytes, HyperLogLog.class))
        .hasMessageContaining("type bloom");
    assertThat(ChronicleSketches.readFrom(bytes, BloomFilter.class).mightContain("a")).isTrue();
    assertThat(bytes.readInt()).isEqualTo(42);
  }
}
