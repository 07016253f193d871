package io.shmsketch.examples;

import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.quantile.ValueRange;
import io.shmsketch.quantile.WindowedQuantileSketch;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Records the latency of each endpoint from several JVMs, and publishes its quantiles through
 * Micrometer from one that only reads.
 *
 * <p>Quantiles that each JVM published for itself could not be combined: here one of three workers
 * is ten times slower, and no average of their figures gives the true ones. The sketches are
 * shared, so the gauges describe all requests of the last five minutes, those of dead workers
 * included.
 */
public final class LatencyMetrics {
  private static final int WORKERS = 3;
  private static final List<Double> QUANTILES = List.of(0.5, 0.99);
  private static final SketchSpec<SketchMap<WindowedQuantileSketch>> LATENCY =
      SketchMap.spec(
              WindowedQuantileSketch.spec(
                  0.01, Duration.ofMinutes(5), 5, ValueRange.nonNegative(1, 1e12)),
              16)
          .textKeys();

  private LatencyMetrics() {}

  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      work(Path.of(args[0]), Integer.parseInt(args[1]));
      return;
    }
    try (Playground playground = new Playground()) {
      playground.runAll(LatencyMetrics.class, WORKERS);
      SimpleMeterRegistry registry = new SimpleMeterRegistry();
      MultiGauge gauges = MultiGauge.builder("latency").baseUnit("microseconds").register(registry);
      try (SketchStore store = SketchStore.openReadOnly(playground.directory)) {
        publish(store.follow("latency", Sketch.class).get(), gauges);
      }
      System.out.println(registry.getMetersAsString());
    }
  }

  /** Call this on a schedule. New endpoints gain gauges, and those gone quiet lose theirs. */
  static void publish(Sketch latency, MultiGauge gauges) {
    List<MultiGauge.Row<?>> rows = new ArrayList<>();
    SketchMap.cast(latency, DistributionSketch.class)
        .forEach(
            (endpoint, sketch) -> {
              Distribution values = sketch.distribution();
              for (double q : values.isEmpty() ? List.<Double>of() : QUANTILES) {
                Tags tags = Tags.of("endpoint", endpoint.asString(), "quantile", String.valueOf(q));
                rows.add(MultiGauge.Row.of(tags, values.quantile(q)));
              }
            });
    gauges.register(rows, true);
  }

  private static void work(Path directory, int number) throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      SketchMap<WindowedQuantileSketch> latency = store.openOrCreate("latency", LATENCY);
      long slowdown = number == 0 ? 10 : 1;
      for (long micros = 1; micros <= 1000; micros++) {
        latency.getOrCreate("/cart").record(slowdown * micros);
        latency.getOrCreate("/pay").record(slowdown * micros * 20);
      }
    }
  }
}
