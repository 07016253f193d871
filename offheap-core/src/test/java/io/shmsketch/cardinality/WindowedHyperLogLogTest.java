package io.shmsketch.cardinality;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchSpec;
import java.time.Duration;
import java.util.stream.LongStream;
import org.agrona.concurrent.CachedEpochClock;
import org.junit.jupiter.api.Test;

class WindowedHyperLogLogTest extends DistinctContract<WindowedHyperLogLog> {
  @Override
  protected SketchSpec<WindowedHyperLogLog> spec() {
    return WindowedHyperLogLog.spec(11, Duration.ofDays(3000), 2);
  }

  @Test
  void equalsAPlainSketchOfTheLiveKeys() {
    CachedEpochClock clock = new CachedEpochClock();
    WindowedHyperLogLog windowed =
        WindowedHyperLogLog.spec(10, Duration.ofSeconds(4), 4).allocateDirect().withClock(clock);
    for (long second = 0; second < 20; second++) {
      clock.update(1000 * second);
      windowed.addAll(LongStream.range(second * 3000, (second + 1) * 3000).toArray());
      HyperLogLog plain = HyperLogLog.spec(10).allocateDirect();
      plain.addAll(LongStream.range(Math.max(0, second - 4) * 3000, (second + 1) * 3000).toArray());
      assertThat(windowed.estimate()).isEqualTo(plain.estimate());
    }
  }
}
