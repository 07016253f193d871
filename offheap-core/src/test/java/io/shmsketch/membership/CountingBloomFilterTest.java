package io.shmsketch.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.kernel.bloom.Nibbles;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CountingBloomFilterTest extends RemovableContract<CountingBloomFilter> {
  @Override
  protected SketchSpec<CountingBloomFilter> spec() {
    return CountingBloomFilter.spec(5000, 0.001);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1e-2",
    "37, 1e-3",
    "100000, 1e-1",
    "100000, 1e-2",
    "100000, 1e-3",
    "100000, 1e-5"
  })
  void theRateHoldsAtFullCapacity(int capacity, double fpp) {
    CountingBloomFilter filter = CountingBloomFilter.spec(capacity, fpp).allocateDirect();
    filter.addAll(LongStream.range(0, capacity).toArray());
    int probes = (int) Math.max(1e6, 200 / fpp);
    double computed = filter.statistics().error();
    assertThat(computed).isLessThan(fpp);
    assertThat(measuredRate(filter, probes))
        .isCloseTo(computed, within(4 * Math.sqrt(computed / probes)));
  }

  @Test
  void aKeyAddedAndRemovedOftenHarmsNoOther() {
    CountingBloomFilter filter = spec().allocateDirect();
    filter.addAll(LongStream.range(0, 5000).toArray());
    for (int count = 1; count <= 1000; count++) {
      filter.add("hot");
      assertThat(filter.approximateCount("hot")).isGreaterThanOrEqualTo(Math.min(count, 15));
    }
    IntStream.range(0, 1000).forEach(i -> filter.remove("hot"));
    assertThat(LongStream.range(0, 5000).allMatch(filter::mightContain)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"1e-1", "1e-2", "1e-3", "1e-6"})
  void removingAKeyWhoseCountersAreStuckIsFalse(double fpp) {
    CountingBloomFilter filter = CountingBloomFilter.spec(5000, fpp).allocateDirect();
    IntStream.range(0, 14).forEach(i -> filter.addAll(new long[] {1, 2}));
    filter.add(1);
    byte[] before = filter.toByteArray();
    assertThat(filter.remove(1)).isFalse();
    assertThat(filter.toByteArray()).isEqualTo(before);
    assertThat(filter.approximateCount(1)).isEqualTo(CountingBloomFilter.STUCK);
    for (int copies = 14; copies > 0; copies--) {
      assertThat(filter.removeAll(new long[] {1, 2})).isOne();
    }
    assertThat(filter.mightContain(1)).isTrue();
    assertThat(filter.mightContain(2)).isFalse();
  }

  @Property(seed = "4", tries = 500)
  void countersSaturateWithoutCarrying(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    long a = random.nextLong();
    long b = random.nextLong();
    for (int shift = 0; shift < Long.SIZE; shift += 4) {
      long count = (a >>> shift) & 15;
      assertThat((Nibbles.sum(a, b) >>> shift) & 15)
          .isEqualTo(Math.min(15, count + ((b >>> shift) & 15)));
      assertThat(Nibbles.increment(a, 1L << shift) - a).isEqualTo(count == 15 ? 0 : 1L << shift);
      assertThat(a - Nibbles.decrement(a, 1L << shift))
          .isEqualTo(count % 15 == 0 ? 0 : 1L << shift);
    }
  }

  @Test
  void aSingleWriterDoesTheSameInEveryShape() {
    for (double fpp : new double[] {1e-1, 1e-2, 1e-3, 1e-4, 1e-9}) {
      requireSameAlone(CountingBloomFilter.spec(1000, fpp));
      requireSameAlone(CountingBloomFilter.spec(100_000, fpp));
    }
  }
}
