package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Health;
import io.shmsketch.SketchSpec;
import io.shmsketch.testkit.Race;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class WindowedCountMinSketchTest extends FrequencyContract<WindowedCountMinSketch> {
  @Override
  protected SketchSpec<WindowedCountMinSketch> spec() {
    return WindowedCountMinSketch.spec(0.002, 0.01, Duration.ofDays(3000), 2);
  }

  @Test
  void aCounterThatLostCountFailsTheHealthUntilItExpires() {
    AtomicLong time = new AtomicLong();
    WindowedCountMinSketch sketch =
        WindowedCountMinSketch.spec(0.001, 0.01, Duration.ofSeconds(1), 2)
            .allocateDirect()
            .withClock(time::get);
    sketch.add(1, (1L << 32) - 2);
    assertThat(sketch.health()).isEqualTo(Health.OK);
    sketch.add(1);
    assertThat(sketch.health().status()).isEqualTo(Health.Status.FAILING);
    time.set(1500);
    assertThat(sketch.health()).isEqualTo(Health.OK);
  }

  @Test
  void racingAddsAreExactAcrossRotations() {
    AtomicLong time = new AtomicLong();
    WindowedCountMinSketch sketch =
        WindowedCountMinSketch.spec(0.1, 0.01, Duration.ofSeconds(1), 50)
            .allocateDirect()
            .withClock(() -> time.get() / 20);
    for (int round = 0; round < 40; round++) {
      time.addAndGet(100_000);
      Race.run(
          3,
          thread -> {
            for (int i = 0; i < 6000; i++) {
              time.incrementAndGet();
              sketch.add(1);
            }
          });
      assertThat(sketch.estimate(1)).isEqualTo(sketch.total()).isEqualTo(18_000);
    }
  }
}
