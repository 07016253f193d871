package io.shmsketch.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.kernel.growing.LayerSizing;
import io.shmsketch.internal.kernel.growing.Layers;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Effort;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GrowingBloomFilterTest extends FilterContract<GrowingBloomFilter> {
  @Override
  protected SketchSpec<GrowingBloomFilter> spec() {
    return GrowingBloomFilter.spec(5000, 0.001);
  }

  @Override
  protected boolean fitsFixedBuffer() {
    return false;
  }

  @ParameterizedTest
  @CsvSource({"1, 1e-2", "1500, 1e-2", "1500, 1e-4", "300, 1e-9"})
  void theRateHoldsThroughThousandfoldGrowth(int most, double fpp) throws IOException {
    int capacity = Effort.of(Math.min(most, 150), most);
    GrowingBloomFilter filter = GrowingBloomFilter.spec(capacity, fpp).allocateDirect();
    long[] keys = LongStream.range(0, capacity * 1360L).toArray();
    filter.addAll(keys, 0, keys.length / 10);
    GrowingBloomFilter copy = Sketch.fromBytes(filter.toByteArray(), GrowingBloomFilter.class);
    copy.addAll(keys);
    assertThat(copy.layerCount()).isEqualTo(6);
    assertThat(Arrays.stream(keys).allMatch(copy::mightContain)).isTrue();
    assertThat(measuredRate(copy, fpp < 1e-6 ? 300_000 : Effort.of(1_000_000, 3_000_000)))
        .isLessThan(fpp);
    assertThat(copy.statistics().error()).isLessThan(fpp);
    assertThat(copy.statistics().count()).isCloseTo(keys.length, withinPercentage(5));
  }

  @Test
  void aMillionKeysMayGrowAThousandfoldAtOneInABillion() {
    assertThat(new LayerSizing(1_000_000, 1e-9, Long.MAX_VALUE).shapeOf(5)).isPresent();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.01, 1e-9})
  void atMostOneRacerWinsAKeyWhileItGrows(double fpp) {
    SketchSpec<GrowingBloomFilter> tiny = GrowingBloomFilter.spec(1, fpp);
    for (int round = 0; round < Effort.of(25, 100); round++) {
      assertThat(Arrays.stream(winners(tiny.allocateDirect(), 1500)).max()).hasValue(1);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-6, 1e-9})
  void aRacerThatWinsANewerLayerLeavesNoSecondWinner(double fpp) throws IOException {
    SharedLayers shared = new SharedLayers(GrowingBloomFilter.spec(1, fpp));
    GrowingBloomFilter rival = shared.rival;
    GrowingBloomFilter stopped = shared.open();
    rival.addAll(new long[] {1, 2});
    shared.atNextMapping(
        () -> {
          rival.addAll(new long[] {3, 4, 5, 6});
          assertThat(rival.add("key")).isTrue();
        });
    assertThat(stopped.add("key")).isFalse();
    assertThat(rival.layerCount()).isEqualTo(3);
  }

  /** At this rate the first layers are Bloom filters, and the later ones hold fingerprints. */
  @Test
  void layersOfBothKindsWorkTogether() throws IOException {
    LayerSizing sizing = new LayerSizing(10, 1e-8, Long.MAX_VALUE);
    assertThat(IntStream.range(0, 5).mapToLong(n -> sizing.shapeOf(n).orElseThrow().pack() >>> 56))
        .containsExactly(2L, 2L, 2L, 1L, 1L);
    GrowingBloomFilter filter = GrowingBloomFilter.spec(10, 1e-8).allocateDirect();
    assertThat(LongStream.range(0, 3000)).allMatch(filter::add);
    GrowingBloomFilter copy = Sketch.fromBytes(filter.toByteArray(), GrowingBloomFilter.class);
    copy.verify();
    assertThat(copy.layerCount()).isEqualTo(5);
    assertThat(LongStream.range(0, 3000)).noneMatch(copy::add);
  }

  @Test
  void damagedCountsDoNotMakeItGrowWithoutEnd() {
    Memory memory = Memory.allocate(spec().sizeInBytes());
    GrowingBloomFilter filter =
        ((Spec<GrowingBloomFilter>) spec()).create(memory, FileIdentity.NONE);
    for (int layer = 0; layer < LayerSizing.MAX_LAYERS; layer++) {
      memory.putVolatile(Layers.SAMPLES_OFFSET + 8L * layer, 0x5555_5555_5555_5555L);
    }
    assertThatThrownBy(() -> filter.add(1)).isInstanceOf(SketchDamagedException.class);
    assertThatThrownBy(filter::verify).isInstanceOf(SketchFormatException.class);
  }

  @Test
  void aPreparedLayerMakesGrowthAllocationFree() throws IOException {
    boolean grewWithoutGarbage = false;
    for (int round = 0; round < 100 && !grewWithoutGarbage; round++) { // early rounds link code
      GrowingBloomFilter filter = GrowingBloomFilter.spec(200, 0.01).allocateDirect();
      assertThat(filter.prepareGrowth()).isTrue();
      AtomicLong key = new AtomicLong();
      Allocations.of(() -> filter.add(key.incrementAndGet()));
      // It repeats its 300 calls only if they allocated.
      grewWithoutGarbage = key.get() == 300 && filter.layerCount() == 2;
    }
    assertThat(grewWithoutGarbage).isTrue();
  }

  @Test
  void atItsLimitItRefusesNewKeysAndKeepsTheOld() {
    GrowingBloomFilter filter = GrowingBloomFilter.spec(100, 0.01, 8000).allocateDirect();
    assertThatThrownBy(() -> filter.addAll(LongStream.range(0, 100_000).toArray()))
        .isInstanceOfSatisfying(
            SketchFullException.class,
            e ->
                assertThat(LongStream.range(0, e.applied()))
                    .hasSizeGreaterThan(499)
                    .noneMatch(filter::add));
    assertThat(filter.health().advice()).contains("max-bytes");
    assertThat(filter.toByteArray().length).isLessThan(8064);
  }
}
