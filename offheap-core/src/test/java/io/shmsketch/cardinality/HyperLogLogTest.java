package io.shmsketch.cardinality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.SketchSpec;
import io.shmsketch.testkit.Race;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HyperLogLogTest extends DistinctContract<HyperLogLog> {
  @Override
  protected SketchSpec<HyperLogLog> spec() {
    return HyperLogLog.spec(12);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "14, 10000, 10, 300, 0.0015, 0.009",
    "4, 8, 40, 6000, 0.02, 0.29",
    "8, 60, 40, 1500, 0.005, 0.069",
    "18, 200000, 5, 20, 0.0015, 0.0027"
  })
  void biasAndSpreadMatchTheory(
      int precision, int step, int steps, int runs, double maxBias, double maxRms) {
    double[] sum = new double[steps];
    double[] squares = new double[steps];
    for (int run = 0; run < runs; run++) {
      HyperLogLog sketch = HyperLogLog.spec(precision).allocateDirect();
      for (int i = 0; i < steps; i++) {
        long first = ((long) run << 32) + (long) i * step;
        LongStream.range(first, first + step).forEach(sketch::add);
        double error = sketch.estimate() / ((i + 1.0) * step) - 1;
        sum[i] += error;
        squares[i] += error * error;
      }
    }
    for (int i = 0; i < steps; i++) {
      assertThat(Math.abs(sum[i] / runs)).as("bias at step %d", i).isLessThan(maxBias);
      assertThat(Math.sqrt(squares[i] / runs)).as("RMS error at step %d", i).isLessThan(maxRms);
    }
  }

  @Test
  void aUnionIsCountedWithoutChangingItsParts() {
    HyperLogLog a = spec().allocateDirect();
    HyperLogLog b = spec().allocateDirect();
    HyperLogLog both = spec().allocateDirect();
    a.addAll(LongStream.range(0, 60_000).toArray());
    b.addAll(LongStream.range(40_000, 100_000).toArray());
    both.addAll(LongStream.range(0, 100_000).toArray());
    byte[] before = a.toByteArray();
    assertThat(HyperLogLog.estimateUnion(a, b)).isEqualTo(both.estimate());
    assertThat(a.toByteArray()).isEqualTo(before);
    assertThatThrownBy(() -> a.merge(HyperLogLog.spec(5).allocateDirect()))
        .hasMessageContaining("precision");
  }

  @Test
  void racingAddsToOneWordAreAllKept() {
    for (int round = 0; round < 20; round++) {
      List<HyperLogLog> shared =
          Stream.generate(HyperLogLog.spec(4)::allocateDirect).limit(2000).toList();
      AtomicInteger arrivals = new AtomicInteger();
      Race.run(
          2,
          thread -> {
            for (int i = 0; i < shared.size(); i++) {
              arrivals.incrementAndGet();
              for (int spin = 0; spin < 10_000 && arrivals.get() < 2 * (i + 1); spin++) {
                Thread.onSpinWait();
              }
              for (long key = 0; key < 8; key++) {
                shared.get(i).add(2 * key + thread);
              }
            }
          });
      HyperLogLog alone = HyperLogLog.spec(4).allocateDirect();
      alone.addAll(LongStream.range(0, 16).toArray());
      assertThat(shared).allMatch(sketch -> sketch.estimate() == alone.estimate());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 19})
  void aWrongPrecisionIsNamed(int precision) {
    assertThatThrownBy(() -> HyperLogLog.spec(precision))
        .hasMessageContaining("precision must be from 4 to 18");
  }
}
