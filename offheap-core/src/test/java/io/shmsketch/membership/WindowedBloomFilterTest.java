package io.shmsketch.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Health;
import io.shmsketch.SketchSpec;
import io.shmsketch.testkit.Effort;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.agrona.concurrent.CachedEpochClock;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowedBloomFilterTest extends FilterContract<WindowedBloomFilter> {
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final CachedEpochClock clock = new CachedEpochClock();

  @Override
  protected SketchSpec<WindowedBloomFilter> spec() {
    return WindowedBloomFilter.spec(2000, 0.001, Duration.ofDays(3000), 2);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-1, 1e-2, 1e-3, 1e-4})
  void theRateHoldsWithAFullBurstAtEachEndOfTheRing(double fpp) {
    WindowedBloomFilter filter =
        WindowedBloomFilter.spec(50_000, fpp, SECOND, 4).allocateDirect().withClock(clock);
    filter.addAll(LongStream.range(0, 50_000).toArray());
    clock.update(1001);
    filter.addAll(LongStream.range(50_000, 100_000).toArray());
    assertThat(measuredRate(filter, Effort.of((int) (50 / fpp) + 20_000, 4_000_000)))
        .isBetween(fpp / 3, fpp);
    assertThat(filter.statistics().health()).isEqualTo(filter.health()).isEqualTo(Health.OK);
    filter.allowingOverfill().addAll(LongStream.range(100_000, 200_000).toArray());
    assertThat(filter.health().status()).isEqualTo(Health.Status.FAILING);
  }

  @Test
  void addNeverExtendsALifeAndTouchDoes() {
    WindowedBloomFilter filter =
        WindowedBloomFilter.spec(100, 0.001, SECOND, 4).allocateDirect().withClock(clock);
    List<Long> wins = new ArrayList<>();
    for (long time = 0; time < 4000; time += 50) {
      clock.update(time);
      filter.touch("kept");
      assertThat(filter.add("kept")).isFalse();
      if (filter.add("key")) {
        wins.add(time);
      }
    }
    assertThat(wins).containsExactly(0L, 1250L, 2500L, 3750L);
  }

  @Test
  void aRacerThatWinsTheNextSliceLeavesNoSecondWinner() {
    WindowedBloomFilter shared = WindowedBloomFilter.spec(100, 0.001, SECOND, 4).allocateDirect();
    for (long later : new long[] {250, 500, 1000}) {
      long key = later;
      long start = later * 100;
      shared.withClock(() -> start).touch(-1);
      EpochClock overtaken =
          () -> {
            assertThat(shared.withClock(() -> start + 250).add(key)).isTrue();
            shared.withClock(() -> start + later).touch(-1);
            return start;
          };
      assertThat(shared.withClock(overtaken).add(key)).isFalse();
    }
  }
}
