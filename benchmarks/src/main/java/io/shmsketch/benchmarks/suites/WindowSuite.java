package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.FPP;
import static io.shmsketch.benchmarks.setup.Settings.SLICES;
import static io.shmsketch.benchmarks.setup.Size.IN_CACHE;

import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Settings;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.membership.WindowedBloomFilter;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.agrona.concurrent.CachedEpochClock;

/**
 * The sliding windows, whose goals are set against their plain counterparts. The clock is cached,
 * and moves on with the keys, so that one window's time brings one capacity of new keys.
 */
final class WindowSuite extends Suite {
  private static final Duration WINDOW = Duration.ofSeconds(SLICES);

  WindowSuite() {
    timeSteadyStreams();
    floor(
        "Windowed Count-Min add",
        WindowSuite::windowedCountMin,
        (buffer, blocks, hash) -> {
          for (int row = 0; row < Settings.DEPTH; row++, hash *= Keys.GOLDEN) {
            Floor.increment(buffer, Floor.block(hash, blocks));
          }
          return 0;
        });

    // An operation that reads the whole window may take twice the plain time for each slice.
    double wholeWindow = 1.0 / (2 * (SLICES + 1));
    goal("Windowed Count-Min add", IN_CACHE.row("Count-Min add"), 1.0 / 3);
    goal("Windowed HyperLogLog add", "HyperLogLog add", 1.0 / 3);
    goal("Windowed Bloom add", IN_CACHE.row("Bloom add"), wholeWindow);
    goal("Windowed Bloom lookup", IN_CACHE.row("Bloom lookup"), wholeWindow);
    goal("Windowed Count-Min estimate", IN_CACHE.row("Count-Min estimate"), wholeWindow);

    Duration minute = Duration.ofMinutes(1);
    survey(
        WindowedBloomFilter.spec(Specimen.SMALL, FPP, minute, SLICES),
        WindowedBloomFilter.spec(4 << 20, FPP, minute, SLICES),
        2 << 20);
    survey(
        WindowedCountMinSketch.spec(1e-3, 0.01, minute, SLICES),
        WindowedCountMinSketch.spec(4e-6, 0.01, minute, SLICES),
        4 << 20);
    survey(
        WindowedHyperLogLog.spec(14, minute, SLICES),
        WindowedHyperLogLog.spec(18, minute, SLICES),
        16 << 20);
  }

  private static SketchSpec<WindowedCountMinSketch> windowedCountMin() {
    return WindowedCountMinSketch.spec(0.001, 0.01, WINDOW, SLICES);
  }

  private void timeSteadyStreams() {
    CachedEpochClock clock = new CachedEpochClock();
    long[] next = {0};
    Keys fresh =
        keys -> {
          Arrays.setAll(keys, i -> Keys.key(next[0]++));
          clock.update(next[0] * WINDOW.toMillis() / IN_CACHE.keys());
        };
    Callable<WindowedBloomFilter> filter =
        () ->
            Scratch.mapped(WindowedBloomFilter.spec(IN_CACHE.keys(), FPP, WINDOW, SLICES))
                .withClock(clock);
    Callable<WindowedCountMinSketch> counts =
        () -> Scratch.mapped(windowedCountMin()).withClock(clock);
    time("Windowed Bloom add", () -> Loop.testing(fresh, filter.call()::add));
    time("Windowed Bloom touch", () -> Loop.updating(fresh, filter.call()::touch));
    time("Windowed Count-Min add", () -> Loop.updating(fresh, counts.call()::add));
    time(
        "Windowed HyperLogLog add",
        () -> {
          WindowedHyperLogLog sketch =
              Scratch.mapped(WindowedHyperLogLog.spec(14, WINDOW.multipliedBy(100), SLICES));
          return Loop.updating(fresh, sketch.withClock(clock)::add);
        });
    time(
        "Windowed Bloom lookup",
        () -> {
          WindowedBloomFilter sketch = filter.call();
          fillWindow(fresh, sketch::addAll);
          return Loop.testing(Keys.among(2L * IN_CACHE.keys()), sketch::mightContain);
        });
    time(
        "Windowed Count-Min estimate",
        () -> {
          WindowedCountMinSketch sketch = counts.call();
          fillWindow(fresh, sketch::addAll);
          return Loop.summing(Keys.among(IN_CACHE.keys()), sketch::estimate);
        });
  }

  private static void fillWindow(Keys source, Consumer<long[]> add) throws IOException {
    long[] keys = new long[Case.KEYS];
    for (int run = 0; run < IN_CACHE.keys() / keys.length; run++) {
      source.fill(keys);
      add.accept(keys);
    }
  }
}
