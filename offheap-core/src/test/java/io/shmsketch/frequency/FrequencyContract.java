package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.KeyBatch;
import io.shmsketch.Mergeable;
import io.shmsketch.SketchContract;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.KeyStream;
import io.shmsketch.testkit.Race;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every frequency sketch promises. */
abstract class FrequencyContract<T extends FrequencySketch> extends SketchContract<T> {
  @Override
  protected void update(T sketch, long key) {
    sketch.add(key);
  }

  @Override
  protected void updateAll(T sketch, long[] keys) {
    sketch.addAll(keys);
  }

  @Override
  protected Object answer(T sketch, long key) {
    return sketch.estimate(key);
  }

  /** Returns the share of keys whose estimate may pass the error bound. */
  protected double delta() {
    return 0.01;
  }

  @ParameterizedTest
  @EnumSource(KeyStream.class)
  void estimatesStayWithinTheBound(KeyStream stream) {
    long[] keys = stream.keys(200_000, 50_000, 11);
    T sketch = spec().allocateDirect();
    Arrays.stream(keys, 0, 50_000).forEach(sketch::add);
    sketch.addAll(keys, 50_000, 150_000);
    assertThat(sketch.total()).isEqualTo(keys.length);
    Map<Long, Long> exact = KeyStream.counts(keys);
    long[] distinct = exact.keySet().stream().mapToLong(key -> key).toArray();
    long[] estimates = new long[distinct.length];
    sketch.estimateEach(distinct, estimates);
    long[] errors =
        IntStream.range(0, distinct.length)
            .mapToLong(i -> estimates[i] - exact.get(distinct[i]))
            .toArray();
    long bound = sketch.errorBound();
    assertThat(Arrays.stream(errors).min().orElseThrow()).isNotNegative();
    assertThat(Arrays.stream(errors).filter(error -> error > bound).count())
        .isLessThanOrEqualTo((long) (delta() * distinct.length));
  }

  @Test
  void countsSaturateAndNeverWrap() {
    T sketch = spec().allocateDirect();
    sketch.add(1, Long.MAX_VALUE - 2);
    for (long weight : new long[] {1, 1, 1, 1L << 31, 1L << 40, Long.MAX_VALUE, 1}) {
      sketch.add(1, weight);
      assertThat(sketch.estimate(1)).isGreaterThan(Long.MAX_VALUE - 2);
    }
    sketch.add(2, Long.MAX_VALUE);
    if (sketch instanceof Mergeable mergeable) {
      mergeable.merge(sketch);
    }
    assertThat(sketch.estimate(1)).isEqualTo(sketch.total()).isEqualTo(Long.MAX_VALUE);
    assertThat(sketch.statistics().health().advice()).contains("lost count");
  }

  @Test
  void aNegativeWeightIsRefusedAndChangesNothing() {
    T sketch = spec().allocateDirect();
    assertThatThrownBy(() -> sketch.add(1, -1)).hasMessageContaining("negative");
    assertThatThrownBy(() -> sketch.addAll(new long[] {1, 2}, new long[] {1, -1}))
        .hasMessageContaining("negative");
    assertThat(sketch.total()).isZero();
  }

  @Test
  void weightedBatchesCountAndAllocateNothingPerKey() {
    T sketch = spec().allocateDirect();
    KeyBatch batch = new KeyBatch().add(1).add(2).add(1);
    sketch.addAll(batch, new long[] {5, 7, 11});
    long[] estimates = new long[3];
    sketch.estimateEach(batch, estimates);
    assertThat(estimates).containsExactly(16, 7, 16);
    long[] many = KeyStream.ZIPF.keys(500, 100, 1);
    assertThat(Allocations.of(() -> sketch.addAll(many))).isLessThan(300 * 100);
  }

  @Test
  void racingAddsAreAllCounted() {
    T sketch = spec().allocateDirect();
    Race.run(3, thread -> LongStream.range(0, 100_000).forEach(i -> sketch.add(i % 4)));
    assertThat(sketch.total()).isEqualTo(300_000);
    assertThat(sketch.estimate(3)).isEqualTo(75_000);
  }
}
