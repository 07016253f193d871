package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.FPP;
import static io.shmsketch.benchmarks.setup.Settings.SLICES;

import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.peers.AnyFilter;
import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.agrona.concurrent.CachedEpochClock;

/**
 * The sliding windows. The clock is cached, and moves on with the keys, so that one window's time
 * brings one capacity of new keys.
 */
final class WindowSuite extends Suite {
  private static final Duration WINDOW = Duration.ofSeconds(SLICES);

  /** The clock moves between runs, so the rate is even only if each slice has whole runs. */
  private static final int PER_WINDOW = 2 * SLICES * Case.KEYS;

  private static final String STEADY = ", steady rate";
  private static final String PLAIN = ": the plain type";

  WindowSuite() {
    timeSteadyStreams();
    timePlainTypes();
    for (String operation :
        List.of(
            "Bloom add",
            "Bloom lookup",
            "Count-Min add",
            "Count-Min estimate",
            "HyperLogLog add",
            "HyperLogLog estimate")) {
      goal("Windowed " + operation, "Windowed " + operation + PLAIN, 1.0 / 3);
    }
    goal(
        new Goal("Windowed Bloom lookup" + STEADY, "Windowed Bloom lookup" + PLAIN, 1.0 / 4, true));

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
          clock.update((next[0] - 1) * WINDOW.toMillis() / PER_WINDOW);
        };
    for (String rate : List.of("", STEADY)) {
      Callable<WindowedBloomFilter> filter =
          () ->
              Scratch.mapped(
                      rate.isEmpty()
                          ? WindowedBloomFilter.spec(PER_WINDOW, FPP, WINDOW, SLICES)
                          : WindowedBloomFilter.steadySpec(PER_WINDOW, FPP, WINDOW, SLICES))
                  .withClock(clock);
      time("Windowed Bloom add" + rate, () -> Loop.testing(fresh, filter.call()::add));
      time(
          "Windowed Bloom lookup" + rate,
          () -> {
            WindowedBloomFilter sketch = filter.call();
            fillWindow(fresh, sketch::addAll);
            return Loop.testing(Keys.among(2L * PER_WINDOW), sketch::mightContain)
                .withFacts(() -> AnyFilter.falsePositives(sketch::mightContain));
          });
    }
    time(
        "Windowed Bloom lookup" + PLAIN,
        () -> {
          AnyFilter plain = AnyFilter.bloom(BloomFilter.spec(PER_WINDOW, FPP)).filled(PER_WINDOW);
          return Loop.testing(Keys.among(2L * PER_WINDOW), plain.contains())
              .withFacts(() -> AnyFilter.falsePositives(plain.contains()));
        });
    Callable<WindowedCountMinSketch> counts =
        () -> Scratch.mapped(windowedCountMin()).withClock(clock);
    time("Windowed Count-Min add", () -> Loop.updating(fresh, counts.call()::add));
    time(
        "Windowed HyperLogLog add",
        () -> {
          WindowedHyperLogLog sketch =
              Scratch.mapped(WindowedHyperLogLog.spec(14, WINDOW.multipliedBy(100), SLICES));
          return Loop.updating(fresh, sketch.withClock(clock)::add);
        });
    timeEstimate(
        "",
        () -> {
          WindowedHyperLogLog sketch =
              Scratch.mapped(WindowedHyperLogLog.spec(14, WINDOW, SLICES)).withClock(clock);
          fillWindow(fresh, sketch::addAll);
          return sketch;
        });
    time(
        "Windowed Count-Min estimate",
        () -> {
          WindowedCountMinSketch sketch = counts.call();
          fillWindow(fresh, sketch::addAll);
          return Loop.summing(Keys.among(PER_WINDOW), sketch::estimate);
        });
  }

  private void timePlainTypes() {
    Keys keys = Keys.among(PER_WINDOW);
    Callable<CountMinSketch> counts = () -> Scratch.mapped(CountMinSketch.spec(0.001, 0.01));
    time("Windowed Count-Min add" + PLAIN, () -> Loop.updating(keys, counts.call()::add));
    time(
        "Windowed Count-Min estimate" + PLAIN,
        () -> {
          CountMinSketch sketch = counts.call();
          fillWindow(keys, sketch::addAll);
          return Loop.summing(keys, sketch::estimate);
        });
    time(
        "Windowed HyperLogLog add" + PLAIN,
        () -> Loop.updating(keys, Scratch.mapped(HyperLogLog.spec(14))::add));
    timeEstimate(
        PLAIN,
        () -> {
          HyperLogLog sketch = Scratch.mapped(HyperLogLog.spec(14));
          fillWindow(keys, sketch::addAll);
          return sketch;
        });
    time(
        "Windowed Bloom add" + PLAIN,
        () ->
            Loop.testing(
                Keys.inOrder(PER_WINDOW, () -> Scratch.clear(AnyFilter.FILE)),
                Scratch.mapped(AnyFilter.FILE, BloomFilter.spec(PER_WINDOW, FPP))::add));
  }

  private void timeEstimate(String suffix, Callable<DistinctCounter> filled) {
    time(
        new Case(
            "Windowed HyperLogLog estimate" + suffix, 1, false, () -> filled.call()::estimate));
  }

  private static void fillWindow(Keys source, Consumer<long[]> add) throws IOException {
    long[] keys = new long[Case.KEYS];
    for (int run = 0; run < PER_WINDOW / keys.length; run++) {
      source.fill(keys);
      add.accept(keys);
    }
  }
}
