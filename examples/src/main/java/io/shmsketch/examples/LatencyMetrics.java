package io.shmsketch.examples;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shmsketch.micrometer.SharedMeterRegistry;
import io.shmsketch.micrometer.StoreMetrics;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * Times each endpoint with Micrometer in several JVMs, and publishes its quantiles from one that
 * only reads.
 *
 * <p>Quantiles that each JVM published for itself could not be combined: here one of three workers
 * is ten times slower, and no average of their figures gives the true ones. The timers are shared,
 * so the gauges describe all requests of the last five minutes, those of dead workers included.
 */
public final class LatencyMetrics {
  private static final int WORKERS = 3;

  private LatencyMetrics() {}

  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      work(Path.of(args[0]), Integer.parseInt(args[1]));
      return;
    }
    try (Playground playground = new Playground();
        SketchStore store = SketchStore.openReadOnly(playground.directory);
        StoreMetrics metrics = new StoreMetrics(store)) {
      playground.runAll(LatencyMetrics.class, WORKERS);
      SimpleMeterRegistry registry = new SimpleMeterRegistry();
      metrics.bindTo(registry);
      registry
          .getMetersAsString()
          .lines()
          .filter(gauge -> gauge.contains("name='latency_seconds_recent'"))
          .forEach(System.out::println);
    }
  }

  private static void work(Path directory, int number) throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      MeterRegistry registry = new SharedMeterRegistry(store);
      long slowdown = number == 0 ? 10 : 1;
      for (long millis = slowdown; millis <= 1000 * slowdown; millis += slowdown) {
        registry.timer("latency", "uri", "/cart").record(millis, TimeUnit.MILLISECONDS);
        registry.timer("latency", "uri", "/pay").record(20 * millis, TimeUnit.MILLISECONDS);
      }
    }
  }
}
