package io.shmsketch.cardinality;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchContract;
import io.shmsketch.testkit.KeyStream;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every distinct counter promises. */
abstract class DistinctContract<T extends DistinctCounter> extends SketchContract<T> {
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
    return sketch.estimate();
  }

  @ParameterizedTest
  @EnumSource(KeyStream.class)
  void theTruthIsWithinTheBounds(KeyStream stream) {
    long[] keys = stream.keys(300_000, 1_000_000, 4);
    T sketch = spec().allocateDirect();
    assertThat(sketch.estimate()).isZero();
    sketch.addAll(keys);
    assertThat(Arrays.stream(keys).distinct().count())
        .isBetween(sketch.lowerBound(3), sketch.upperBound(3));
    assertThat(sketch.upperBound(3) - sketch.lowerBound(3)).isLessThan(sketch.estimate() / 4);
  }
}
