package io.shmsketch.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.Health;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.testkit.Effort;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BloomFilterTest extends FilterContract<BloomFilter> {
  @Override
  protected SketchSpec<BloomFilter> spec() {
    return BloomFilter.spec(5000, 0.001);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-1, 1e-2, 1e-3, 1e-4, 1e-5})
  void theRateHoldsAtFullCapacity(double fpp) {
    int capacity = 200_000;
    long[] random = new SplittableRandom(1).longs(capacity, 0, Long.MAX_VALUE).toArray();
    for (long[] keys : List.of(LongStream.range(0, capacity).toArray(), random)) {
      BloomFilter filter = BloomFilter.spec(capacity, fpp).allocateDirect();
      filter.addAll(keys);
      assertThat(Arrays.stream(keys).allMatch(filter::mightContain)).isTrue();
      int probes = (int) Math.max(Effort.of(100_000, 1_000_000), Effort.of(20, 300) / fpp);
      double computed = filter.currentFalsePositiveRate();
      assertThat(computed).isBetween(fpp / 2, fpp);
      assertThat(measuredRate(filter, probes))
          .isCloseTo(computed, within(4 * Math.sqrt(computed / probes)));
      assertThat(filter.estimatedCount()).isCloseTo(capacity, withinPercentage(1));
      assertThat(filter.health()).isEqualTo(Health.OK);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.3, 1e-2, 1e-3, 1e-6})
  void theRateHoldsForTinyCapacities(double fpp) {
    for (int capacity = 1; capacity <= 500; capacity += capacity < 30 ? 1 : Effort.of(13, 1)) {
      BloomFilter filter = BloomFilter.spec(capacity, fpp).allocateDirect();
      filter.addAll(new SplittableRandom(capacity).longs(capacity, 0, Long.MAX_VALUE).toArray());
      assertThat(filter.currentFalsePositiveRate()).as("capacity %d", capacity).isLessThan(fpp);
      assertThat(measuredRate(filter, 2000)).isLessThan(fpp + 4 * Math.sqrt(fpp / 2000) + 1e-3);
    }
  }

  @Test
  void spaceIsWithinAQuarterOfTheClassicFormula() {
    for (long capacity : new long[] {100_000, 3_000_000, 1_000_000_000}) {
      for (double exponent = 1; exponent <= 9; exponent += 0.125) {
        double fpp = Math.pow(10, -exponent);
        double classicBits = -capacity * Math.log(fpp) / Math.pow(Math.log(2), 2);
        assertThat(BloomFilter.spec(capacity, fpp).sizeInBytes() * 8 / classicBits)
            .as("%d keys at %s", capacity, fpp)
            .isLessThan(1.25);
      }
    }
  }

  @Test
  void keysSpreadEvenlyOverFiveGibibytes() {
    BlockShape shape = BloomLayout.sized(4_000_000_000L, 0.01).shape();
    assertThat(shape.bytes()).isGreaterThan(5L << 30);
    int[] hits = new int[64];
    new SplittableRandom(1)
        .longs(640_000)
        .forEach(hash -> hits[(int) (shape.offset(0, hash, shape.words()) * 64 / shape.bytes())]++);
    assertThat(Arrays.stream(hits)).allMatch(count -> Math.abs(count - 10_000) < 500);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-2, 1e-3, 1e-9})
  void atMostOneRacerWinsAKey(double fpp) {
    int keys = 500_000;
    int[] winners = winners(BloomFilter.spec(keys, fpp).allocateDirect(), keys);
    assertThat(Arrays.stream(winners).max()).hasValue(1);
    assertThat(Arrays.stream(winners).sum()).isGreaterThanOrEqualTo((int) (keys * (1 - fpp)));
  }

  @Test
  void addEachAnswersInOrder() {
    boolean[] answers = new boolean[4];
    spec().allocateDirect().addEach(new long[] {1, 2, 1, 3}, answers);
    assertThat(answers).containsExactly(true, true, false, true);
  }

  @Test
  void overfillingShowsAndRepeatsDoNot() {
    BloomFilter filter = BloomFilter.spec(1000, 0.01).allocateDirect();
    filter.addAll(new long[100_000]);
    assertThat(filter.statistics().count()).isEqualTo(1);
    filter.allowingOverfill().addAll(LongStream.range(0, 2000).toArray());
    assertThat(filter.health().status()).isEqualTo(Health.Status.FAILING);
    assertThat(filter.health().advice()).contains("larger capacity");
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0.01, capacity",
    "-1, 0.01, capacity",
    "10, 0, fpp",
    "10, 1, fpp",
    "10, NaN, fpp",
    "1000000000, 1e-12, out of reach",
    "1000000000000, 0.001, 1 TiB"
  })
  void aWrongParameterIsNamed(long capacity, double fpp, String cause) {
    assertThatThrownBy(() -> BloomFilter.spec(capacity, fpp))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void anUnfitBufferIsRefused() {
    int size = (int) spec().sizeInBytes();
    assertThatThrownBy(() -> spec().format(ByteBuffer.allocate(size)))
        .hasMessageContaining("direct");
    assertThatThrownBy(() -> spec().format(new UnsafeBuffer(new byte[size])))
        .hasMessageContaining("direct");
    assertThatThrownBy(() -> spec().format(ByteBuffer.allocateDirect(size - 1)))
        .hasMessageContaining("needs");
    assertThatThrownBy(() -> spec().format(ByteBuffer.allocateDirect(size + 4).position(4)))
        .hasMessageContaining("aligned");
    assertThatThrownBy(() -> spec().attach(ByteBuffer.allocateDirect(size)))
        .hasMessageContaining("not a sketch");
  }

  @Test
  void aSingleWriterDoesTheSameInEveryShape() {
    for (double fpp : new double[] {1e-1, 1e-2, 1e-3, 1e-4, 1e-9}) {
      requireSameAlone(BloomFilter.spec(1000, fpp));
      requireSameAlone(BloomFilter.spec(100_000, fpp));
    }
  }
}
