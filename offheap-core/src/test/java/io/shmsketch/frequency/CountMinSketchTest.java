package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.SketchSpec;
import io.shmsketch.testkit.Race;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CountMinSketchTest extends FrequencyContract<CountMinSketch> {
  @Override
  protected SketchSpec<CountMinSketch> spec() {
    return CountMinSketch.spec(0.001, 0.01);
  }

  @Test
  void rowsAreIndependent() {
    // One key outweighs the bound, and shares a given row's counter with one key in four.
    CountMinSketch sketch = CountMinSketch.specOfSize(4, 6).allocateDirect();
    sketch.add(-1);
    long collisions =
        LongStream.range(0, 4_096_000).filter(key -> sketch.estimate(key) > 0).count();
    assertThat(collisions).isBetween(870L, 1130L);
  }

  @Test
  void addAndEstimateNeverAdmitsMoreThanALimit() {
    CountMinSketch sketch = CountMinSketch.specOfSize(1 << 21, 4).allocateDirect();
    int keys = 200_000;
    AtomicIntegerArray firsts = new AtomicIntegerArray(keys);
    AtomicInteger current = new AtomicInteger();
    Race.run(
        2,
        thread -> {
          for (int key = current.get(); key < keys; key = current.get()) {
            if (sketch.addAndEstimate(key, 1) <= 1) {
              firsts.incrementAndGet(key);
            }
            current.compareAndSet(key, key + 1);
          }
        });
    assertThat(IntStream.range(0, keys).map(firsts::get).max()).hasValue(1);
  }

  @Test
  void specsFollowTheStandardFormulas() {
    assertThat(spec()).isEqualTo(CountMinSketch.specOfSize(2719, 5));
    assertThatThrownBy(() -> CountMinSketch.spec(1e-13, 0.01)).hasMessageContaining("1 TiB");
    assertThatThrownBy(() -> CountMinSketch.spec(0.1, 0)).hasMessageContaining("delta");
    assertThatThrownBy(() -> CountMinSketch.specOfSize(0, 1)).hasMessageContaining("width");
  }
}
