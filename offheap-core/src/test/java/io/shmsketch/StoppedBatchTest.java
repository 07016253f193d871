package io.shmsketch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.abort;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.RemovableFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.quantile.WindowedQuantileSketch;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A batch that stops leaves just what a batch of the keys that it reports would have left. */
class StoppedBatchTest {
  private static final long[] KEYS = LongStream.range(0, 100_000).toArray();
  private static final Duration HOUR = Duration.ofHours(1);

  static List<SketchSpec<?>> plain() {
    return List.of(
        BloomFilter.spec(KEYS.length, 0.01),
        CountingBloomFilter.spec(KEYS.length, 0.01),
        CuckooFilter.spec(KEYS.length),
        CountMinSketch.spec(0.01, 0.01),
        HeavyHitters.spec(0.1),
        RangeCounter.spec(20, 0.1),
        HyperLogLog.spec(18),
        QuantileSketch.spec(0.1));
  }

  static List<SketchSpec<?>> windowed() {
    return List.of(
        WindowedBloomFilter.spec(KEYS.length, 0.01, HOUR, 1),
        WindowedCountMinSketch.spec(0.01, 0.01, HOUR, 1),
        WindowedHeavyHitters.spec(0.1, HOUR, 1),
        WindowedHyperLogLog.spec(18, HOUR, 1),
        WindowedQuantileSketch.spec(0.1, HOUR, 1));
  }

  private static void addFirst(Sketch sketch, int keys) {
    if (sketch instanceof KeySink sink) {
      sink.addAll(KEYS, 0, keys);
    } else {
      ((DistributionSketch) sketch).recordAll(KEYS, 0, keys);
    }
  }

  @ParameterizedTest
  @MethodSource("plain")
  void addsThatARetirementStops(SketchSpec<?> spec) {
    retireDuring(spec, sketch -> {}, StoppedBatchTest::addFirst);
  }

  @Test
  void removesThatARetirementStops() {
    retireDuring(
        CuckooFilter.spec(KEYS.length),
        filter -> filter.addAll(KEYS),
        (RemovableFilter filter, int keys) -> filter.removeAll(KEYS, 0, keys));
  }

  /** Retires the sketch from another thread, sooner or later until that falls inside the batch. */
  private static <T extends Sketch> void retireDuring(
      SketchSpec<T> spec, Consumer<? super T> prepare, ObjIntConsumer<? super T> batch) {
    ByteBuffer buffer = ByteBuffer.allocateDirect((int) spec.sizeInBytes());
    Memory memory = Memory.over(buffer, spec.sizeInBytes());
    long delayNanos = 1_000_000;
    for (int attempt = 0; attempt < 100; attempt++) {
      T sketch = spec.format(buffer);
      prepare.accept(sketch);
      long delay = delayNanos;
      CompletableFuture<Void> retiring =
          CompletableFuture.runAsync(
              () -> {
                LockSupport.parkNanos(delay);
                StatusWords.set(memory, StatusWords.CLAIM, 1);
              });
      int applied = KEYS.length;
      try {
        batch.accept(sketch, KEYS.length);
      } catch (SketchRetiredException e) {
        applied = e.applied();
      }
      retiring.join();
      T expected = spec.allocateDirect();
      prepare.accept(expected);
      batch.accept(expected, applied);
      assertThat(Arrays.mismatch(sketch.toByteArray(), expected.toByteArray())).isEqualTo(-1);
      if (applied > 0 && applied < KEYS.length) {
        return;
      }
      delayNanos = applied == 0 ? Math.min(2 * delay, 20_000_000) : delay / 3 + 1;
    }
    abort("the other thread never ran during the batch");
  }

  @ParameterizedTest
  @MethodSource("windowed")
  void addsThatAClockStops(SketchSpec<?> spec) {
    AtomicInteger readings = new AtomicInteger();
    Sketch sketch =
        spec.allocateDirect().withClock(() -> readings.incrementAndGet() < 3 ? 0 : Long.MAX_VALUE);
    StoppedUpdateException stop =
        catchThrowableOfType(StoppedUpdateException.class, () -> addFirst(sketch, KEYS.length));
    assertThat(stop.applied()).isBetween(1, KEYS.length - 1);
    assertThat(stop).hasMessageContaining("ahead of the system clock");
    Sketch expected = spec.allocateDirect().withClock(() -> 0);
    addFirst(expected, stop.applied());
    assertThat(Arrays.mismatch(sketch.toByteArray(), expected.toByteArray())).isEqualTo(-1);
  }
}
