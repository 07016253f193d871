package io.shmsketch.examples.recipes;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** Records the requests of all workers in one place. Any number of threads may share it. */
public class SiteMetrics {
  private final QuantileSketch latency;
  private final SketchMap<HyperLogLog> pages;
  private final WindowedHeavyHitters products;

  public SiteMetrics(SketchStore store) throws IOException {
    // Any percentile, to within 1% of its value.
    latency = store.openOrCreate("latency", QuantileSketch.spec(0.01));
    // The distinct visitors of each page, typically to within 1.6%, in 4 KiB a page.
    pages =
        store.openOrCreate("pages", SketchMap.spec(HyperLogLog.spec(12).longKeys(), 8).textKeys());
    // The products that had over 2% of the views of the last five minutes.
    products =
        store.openOrCreate(
            "products", WindowedHeavyHitters.spec(0.02, Duration.ofMinutes(5), 10).textKeys());
  }

  public void record(String page, long visitor, String product, long nanos) {
    latency.record(nanos);
    pages.getOrCreate(page).add(visitor);
    products.add(product);
  }

  public static void main(String[] args) throws IOException {
    try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
      SiteMetrics metrics = new SiteMetrics(store);
      for (int i = 1; i <= 100; i++) {
        metrics.record(i <= 90 ? "/home" : "/cart", i % 20, i % 4 == 0 ? "mug" : "kettle", i);
      }
    }
  }
}
