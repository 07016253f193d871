package io.shmsketch.benchmarks.suites;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.micrometer.SharedMeterRegistry;
import io.shmsketch.store.SketchStore;
import java.util.concurrent.TimeUnit;

/** A timer with percentiles to two digits: in shared sketches, and in one JVM's own memory. */
final class MicrometerSuite extends Suite {
  private static final String NAME = "Micrometer timer with percentiles";

  MicrometerSuite() {
    time(
        NAME,
        () ->
            recording(
                new SharedMeterRegistry(Scratch.closeLater(SketchStore.open(Scratch.file("m"))))));
    time(NAME + ": Micrometer", () -> recording(new SimpleMeterRegistry()));
    goalAgainst("Micrometer", NAME, 2);
  }

  /** The times are from 1 to 68 ms. */
  private static Trial recording(MeterRegistry registry) {
    Timer timer =
        Timer.builder("requests")
            .publishPercentiles(0.99)
            .percentilePrecision(2)
            .register(registry);
    return Loop.updating(
        Keys.among(Long.MAX_VALUE),
        key -> timer.record(1_000_000 + (key >>> 38), TimeUnit.NANOSECONDS));
  }
}
