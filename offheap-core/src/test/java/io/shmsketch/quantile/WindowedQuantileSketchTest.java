package io.shmsketch.quantile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.SketchSpec;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.testkit.Race;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;

class WindowedQuantileSketchTest extends DistributionContract<WindowedQuantileSketch> {
  private final AtomicLong seconds = new AtomicLong(1000);

  @Override
  SketchSpec<WindowedQuantileSketch> spec(double error, ValueRange range) {
    return WindowedQuantileSketch.spec(error, Duration.ofDays(3000), 2, range);
  }

  @Override
  long mostOfABucket() {
    return (1L << 32) - 1;
  }

  private WindowedQuantileSketch fourSeconds() {
    return fourSeconds(() -> seconds.get() * 1000);
  }

  private static WindowedQuantileSketch fourSeconds(EpochClock clock) {
    return WindowedQuantileSketch.spec(0.01, Duration.ofSeconds(4), 4)
        .allocateDirect()
        .withClock(clock);
  }

  private static List<Double> valuesOf(Distribution distribution) {
    return distribution.buckets().stream().map(Distribution.Bucket::value).toList();
  }

  @Test
  void aValueCountsForTheWindowAndIsGoneASliceLater() {
    WindowedQuantileSketch sketch = fourSeconds();
    for (int value = 0; value < 20; value++, seconds.incrementAndGet()) {
      sketch.record(value);
      assertThat(sketch.quantiles(0, 1)).containsExactly(Math.max(0, value - 4), value);
      assertThat(sketch.count()).isEqualTo(Math.min(5, value + 1));
    }
    seconds.addAndGet(4);
    assertThat(sketch.isEmpty()).isTrue();
  }

  @Test
  void anIntervalLosesNothingToWhatExpiredDuringIt() {
    WindowedQuantileSketch sketch = fourSeconds();
    IntervalReader reader = sketch.intervals();
    for (int round = 0; round < 20; round++) {
      sketch.record(7, 100 - round);
      seconds.addAndGet(round % 5);
      sketch.record(7);
      assertThat(reader.next().count()).isEqualTo(101 - round);
    }
    assertThat(reader.next().isEmpty()).isTrue();
  }

  @Test
  void mergedValuesKeepTheirAge() {
    WindowedQuantileSketch source = fourSeconds();
    WindowedQuantileSketch target = fourSeconds(() -> (seconds.get() + 77) * 1000);
    for (int value = 0; value < 8; value++) {
      seconds.incrementAndGet();
      source.record(value);
      target.record(value);
    }
    target.merge(source);
    for (long left = 5; left >= 0; left--, seconds.incrementAndGet()) {
      assertThat(target.count()).isEqualTo(2 * left);
      assertThat(valuesOf(target.distribution())).isEqualTo(valuesOf(source.distribution()));
    }
  }

  @Test
  void aBatchThatFillsABucketSaysHowFarItGot() {
    WindowedQuantileSketch sketch = fourSeconds();
    sketch.record(2, mostOfABucket() - 1);
    assertThatThrownBy(() -> sketch.recordAll(new long[] {0, 1, 2, 2, 3}, 1, 5))
        .isInstanceOfSatisfying(
            UpdateRefusedException.class, e -> assertThat(e.applied()).isEqualTo(2));
    seconds.incrementAndGet();
    sketch.record(2);
    assertThat(sketch.count()).isEqualTo(mostOfABucket() + 2);
  }

  /** Memory asserts that no other thread uses the single writer's unguarded store. */
  @Test
  void aQueryBesideASingleWriterSeesValuesExpire() {
    WindowedQuantileSketch sketch =
        WindowedQuantileSketch.spec(0.01, Duration.ofSeconds(4), 4)
            .singleWriter()
            .allocateDirect()
            .withClock(() -> seconds.get() * 1000);
    sketch.record(1);
    seconds.addAndGet(5);
    Race.run(1, thread -> assertThat(sketch.isEmpty()).isTrue());
  }

  /** Each slice gets the lowest and the highest value alike, so half a slice would show. */
  @Test
  void aReaderNeverSeesPartOfASliceThatIsBeingReused() {
    WindowedQuantileSketch sketch = fourSeconds();
    AtomicBoolean done = new AtomicBoolean();
    Race.run(
        2,
        thread -> {
          while (thread == 0 && !done.get()) {
            seconds.incrementAndGet();
            sketch.record(-1e19);
            sketch.record(1e19);
            LongStream.range(0, 2000).forEach(spin -> Thread.onSpinWait());
          }
          try {
            for (int read = 0; read < 500 && thread == 1; read++) {
              Distribution seen = sketch.distribution();
              // Only the newest slice may be uneven, since its writer runs during the pass.
              assertThat(seen.count() - 2 * seen.rank(0)).isBetween(-1L, 1L);
            }
          } finally {
            done.set(true);
          }
        });
  }
}
