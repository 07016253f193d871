package io.shmsketch.examples;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/**
 * Publishes the fill, error and health of every sketch in a store as Micrometer gauges. A filter is
 * then filled until it refuses keys, to show what an alert would see.
 */
public final class Monitoring {
  private Monitoring() {}

  /** Statistics may read a whole sketch, so scrape large ones seldom. */
  static void bind(SketchStore store, MeterRegistry registry) throws IOException {
    Map<String, ToDoubleFunction<Sketch>> gauges =
        Map.of(
            "sketch.fill", sketch -> sketch.statistics().fill(),
            "sketch.error", sketch -> sketch.statistics().error(),
            "sketch.healthy", sketch -> sketch.health().status() == Health.Status.OK ? 1 : 0);
    for (String name : store.list()) {
      Supplier<Sketch> sketch = store.follow(name, Sketch.class);
      gauges.forEach(
          (gauge, reading) ->
              Gauge.builder(gauge, () -> reading.applyAsDouble(sketch.get()))
                  .tag("name", name)
                  .register(registry));
    }
  }

  public static void main(String[] args) throws IOException {
    try (Playground playground = new Playground()) {
      BloomFilter orders =
          playground.store.openOrCreate("orders", BloomFilter.spec(1000, 0.01).longKeys());
      SimpleMeterRegistry registry = new SimpleMeterRegistry();
      bind(playground.store, registry);
      for (int keys : new int[] {1000, 3000}) {
        try {
          orders.addAll(LongStream.range(0, keys).toArray());
        } catch (SketchFullException full) {
          System.out.println(full.getMessage());
        }
        System.out.println(keys + " keys:\n" + registry.getMetersAsString());
      }
    }
  }
}
