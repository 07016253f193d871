package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.SketchSpec;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.KeyStream;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RangeCounterTest extends FrequencyContract<RangeCounter> {
  @Override
  protected SketchSpec<RangeCounter> spec() {
    return RangeCounter.spec(24, 0.05);
  }

  @Override
  protected boolean takesAnyKey() {
    return false;
  }

  @ParameterizedTest
  @EnumSource(KeyStream.class)
  void rangesRanksAndQuantilesStayWithinTheBound(KeyStream stream) {
    SplittableRandom random = new SplittableRandom(3);
    for (int fanOut : new int[] {2, 16, 256}) {
      long[] values =
          Arrays.stream(stream.keys(50_000, 1 << 30, 2)).map(v -> 7 * v - 1000).toArray();
      RangeCounter counter = RangeCounter.spec(40, 0.02, fanOut).allocateDirect();
      counter.addAll(values);
      long bound = counter.errorBound();
      for (int i = 0; i < Effort.of(20, 200); i++) {
        long a = values[random.nextInt(values.length)] + random.nextInt(2);
        long b = values[random.nextInt(values.length)];
        long from = Math.min(a, b);
        long to = Math.max(a, b);
        long exact = Arrays.stream(values).filter(v -> v >= from && v < to).count();
        assertThat(counter.count(from, to)).isBetween(exact, exact + bound);
      }
      for (double q : new double[] {0.01, 0.5, 0.99, 1}) {
        long quantile = counter.quantile(q);
        long wanted = (long) Math.ceil(q * values.length);
        assertThat(Arrays.stream(values).filter(v -> v < quantile).count()).isLessThan(wanted);
        assertThat(Arrays.stream(values).filter(v -> v <= quantile).count())
            .isGreaterThanOrEqualTo(wanted - bound);
      }
    }
  }

  @Test
  void eachPercentileOfAHundredValuesIsExact() {
    RangeCounter counter = RangeCounter.spec(8, 0.01).allocateDirect();
    counter.addAll(LongStream.rangeClosed(1, 100).toArray());
    for (int percent = 1; percent <= 100; percent++) {
      assertThat(counter.quantile(percent / 100.0)).isEqualTo(percent);
    }
  }

  @Test
  void theExtremesOfLongWork() {
    RangeCounter counter = RangeCounter.spec(64, 0.1).allocateDirect();
    counter.addAll(new long[] {Long.MIN_VALUE, -1, 0, Long.MAX_VALUE}, new long[] {1, 2, 4, 8});
    assertThat(counter.countInclusive(Long.MIN_VALUE, Long.MAX_VALUE))
        .isEqualTo(counter.total())
        .isEqualTo(15);
    assertThat(counter.count(Long.MIN_VALUE, Long.MAX_VALUE)).isEqualTo(7);
    assertThat(counter.rank(Long.MIN_VALUE)).isZero();
    assertThat(counter.rank(0)).isEqualTo(3);
    assertThat(counter.quantile(0)).isEqualTo(Long.MIN_VALUE);
    assertThat(counter.quantile(1)).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aSmallDomainIsExact() {
    for (int bits = 1; bits <= 10; bits++) {
      RangeCounter counter = RangeCounter.spec(bits, 0.01).allocateDirect();
      counter.addAll(LongStream.range(-1L << bits, 1L << bits).toArray());
      assertThat(counter.errorBound()).isZero();
      for (long to = -1L << bits; to <= 1L << bits; to++) {
        assertThat(counter.rank(to)).isEqualTo(to + (1L << bits));
      }
    }
  }

  @Test
  void whatIsNotAValueIsRefusedAndChangesNothing() {
    RangeCounter counter = spec().allocateDirect();
    assertThatThrownBy(() -> counter.addAll(new long[] {1, 1 << 24}))
        .hasMessageContaining("16777215");
    assertThatThrownBy(() -> counter.add("12345678")).hasMessageContaining("not text");
    assertThatThrownBy(() -> counter.add(new byte[4])).hasMessageContaining("not a long");
    assertThatThrownBy(() -> counter.count(2, 1)).hasMessageContaining("above");
    assertThatThrownBy(() -> counter.quantile(0.5)).hasMessageContaining("nothing");
    assertThat(counter.total()).isZero();
  }
}
