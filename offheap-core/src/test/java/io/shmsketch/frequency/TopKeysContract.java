package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.KeyStream;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every sketch that reports keys promises. Its spec tracks keys above a thousandth. */
abstract class TopKeysContract<T extends TopKeysSketch> extends FrequencyContract<T> {
  static void assertReportsHeavyKeys(TopKeysSketch sketch, long[] keys) {
    Map<Long, Long> exact = KeyStream.counts(keys);
    TopKeys report = sketch.heavyHitters();
    assertThat(report.complete()).isTrue();
    assertThat(report.total()).isEqualTo(keys.length);
    assertThat(report.entries().stream().map(KeyCount::keyAsLong))
        .doesNotHaveDuplicates()
        .containsAll(
            exact.keySet().stream().filter(key -> exact.get(key) > keys.length / 1000).toList());
    for (KeyCount entry : report.entries()) {
      assertThat(exact.get(entry.keyAsLong()))
          .isBetween(entry.count() - entry.error(), entry.count());
    }
  }

  @ParameterizedTest
  @EnumSource(KeyStream.class)
  void everyHeavyKeyIsReported(KeyStream stream) throws IOException {
    for (int universe : new int[] {900, 100_000}) {
      int quarter = Effort.of(10_000, 30_000);
      long[] keys = stream.keys(4 * quarter, universe, 5);
      T single = spec().allocateDirect();
      Arrays.stream(keys).forEach(single::add);
      assertReportsHeavyKeys(single, keys);
      assertReportsHeavyKeys(Sketch.fromBytes(single.toByteArray(), TopKeysSketch.class), keys);

      T merged = spec().allocateDirect();
      for (int part = 0; part < 4; part++) {
        T batched = spec().allocateDirect();
        batched.addAll(keys, part * quarter, quarter);
        merged.merge(batched);
      }
      assertReportsHeavyKeys(merged, keys);
    }
  }

  @Test
  void racingWritersLoseNoHeavyKey() {
    long[] keys = KeyStream.HEAVY_LAST.keys(300_000, 1_000_000, 6);
    T sketch = spec().allocateDirect();
    AtomicInteger next = new AtomicInteger(); // in step, so that they meet on the same keys
    Race.run(
        3,
        thread ->
            IntStream.range(0, 100_000).forEach(i -> sketch.add(keys[next.getAndIncrement()])));
    assertReportsHeavyKeys(sketch, keys);
  }

  @Test
  void topListsRealKeysHighestFirst() {
    T sketch = spec().allocateDirect();
    sketch.add("", 5);
    sketch.add("naïve\n\0", 9);
    sketch.add("x".repeat(64), 7);
    assertThat(sketch.top(2).entries())
        .extracting(KeyCount::keyAsString)
        .containsExactly("naïve\n\0", "x".repeat(64));
    assertThat(sketch.top(9).entries()).extracting(KeyCount::count).containsExactly(9L, 7L, 5L);
    assertThat(sketch.top(9).complete()).isTrue();
    sketch.addAll(LongStream.range(0, 100_000).toArray());
    assertThat(sketch.top(50_000).complete()).isFalse();
  }

  @Test
  void anOverlongKeyIsRefusedBeforeAnythingChanges() {
    T sketch = spec().allocateDirect();
    assertThatThrownBy(() -> sketch.add("é".repeat(33))).hasMessageContaining("64 bytes");
    assertThatThrownBy(() -> sketch.addAll(new KeyBatch().add("a").add(new byte[65])))
        .hasMessageContaining("64 bytes");
    assertThat(sketch.total()).isZero();
  }
}
