package io.shmsketch.examples.recipes;

import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.ValueRange;
import io.shmsketch.quantile.WindowedQuantileSketch;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Records the last five minutes of all workers in one place. Any number of threads may share it.
 */
public class SiteMetrics {
  private static final Duration WINDOW = Duration.ofMinutes(5);

  private final SketchMap<WindowedQuantileSketch> latency;
  private final SketchMap<WindowedHyperLogLog> visitors;
  private final WindowedHeavyHitters products;

  public SiteMetrics(SketchStore store) throws IOException {
    // Any percentile of each page, to within 1% of its value, from a microsecond to a day.
    var seconds = WindowedQuantileSketch.spec(0.01, WINDOW, 5, ValueRange.nonNegative(1e-6, 1e5));
    latency = store.openOrCreate("latency_seconds", SketchMap.spec(seconds, 8).textKeys());
    // The distinct visitors of each page, typically to within 1.6%.
    var distinct = WindowedHyperLogLog.spec(12, WINDOW, 5).longKeys();
    visitors = store.openOrCreate("visitors", SketchMap.spec(distinct, 8).textKeys());
    // The products that have over 2% of the views.
    products = store.openOrCreate("views", WindowedHeavyHitters.spec(0.02, WINDOW, 5).textKeys());
  }

  public void record(String page, long visitor, String product, long nanos) {
    latency.getOrCreate(page).record(nanos / 1e9);
    visitors.getOrCreate(page).add(visitor);
    products.add(product);
  }

  public static void main(String[] args) throws IOException {
    try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
      SiteMetrics metrics = new SiteMetrics(store);
      for (int i = 1; i <= 100; i++) {
        String product = i % 4 == 0 ? "mug" : "kettle";
        metrics.record(i <= 90 ? "/home" : "/cart", i % 20, product, i * 31_250_000L);
      }
    }
  }
}
