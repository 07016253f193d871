package io.shmsketch.chronicle;

import static io.shmsketch.chronicle.ChronicleSketches.KEYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Race;
import java.io.IOException;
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
  void aSketchMustLieInOneMappedChunk() throws IOException {
    try (MappedBytes bytes = MappedBytes.mappedBytes(directory.resolve("f").toFile(), 1 << 16, 0)) {
      assertThatThrownBy(() -> ChronicleSketches.format(SPEC, bytes, (1 << 16) - 64))
          .hasMessageContaining("contiguous");
      try (BloomFilter filter = ChronicleSketches.format(SPEC, bytes, 3 << 16);
          BloomFilter same = ChronicleSketches.attach(bytes, 3 << 16, BloomFilter.class)) {
        assertThat(filter.add(1) && same.mightContain(1)).isTrue();
      }
    }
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
