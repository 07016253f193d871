package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.SLICES;

import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.frequency.WindowedHeavyHitters;
import java.io.IOException;
import java.time.Duration;
import org.agrona.concurrent.CachedEpochClock;

/**
 * Windowed heavy hitters on the Zipf stream of the plain ones. The clock is cached, and moves on
 * with the keys, so that the time includes filling a table again for each slice.
 */
final class TrendingSuite extends Suite {
  /** A slice of a second then has 400,000 keys. */
  private static final int MILLIS_PER_RUN = 40;

  private final CachedEpochClock clock = new CachedEpochClock();

  TrendingSuite() {
    Duration minute = Duration.ofMinutes(1);
    survey(
        WindowedHeavyHitters.spec(0.01, minute, SLICES, Specimen.MAX_KEY_BYTES),
        WindowedHeavyHitters.spec(8.1e-6, minute, 2, Long.BYTES),
        4 << 20);
    time("Windowed heavy hitters add", () -> Loop.updating(stream(), sketch()::add));
    goal("Windowed heavy hitters add", "Heavy hitters add", 1.0 / 3);
    time("Windowed heavy hitters batch add", () -> Loop.batch(stream(), sketch()::addAll));
    time(
        new Case(
            "Windowed heavy hitters top 10",
            1,
            false,
            () -> {
              WindowedHeavyHitters sketch = sketch();
              Loop filling = Loop.batch(stream(), sketch::addAll);
              while (clock.time() < (SLICES + 1) * 1000L) {
                filling.prepare();
                filling.run();
              }
              return () -> sketch.top(10).total();
            }));
  }

  private WindowedHeavyHitters sketch() throws IOException {
    return Scratch.mapped(
            WindowedHeavyHitters.spec(0.001, Duration.ofSeconds(SLICES), SLICES, Long.BYTES))
        .withClock(clock);
  }

  private Keys stream() {
    Keys zipf = Keys.zipf();
    return keys -> {
      zipf.fill(keys);
      clock.advance(MILLIS_PER_RUN);
    };
  }
}
