package io.shmsketch.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.shmsketch.Health;
import io.shmsketch.SketchType;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreMetricsTest {
  @TempDir Path directory;
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private SketchStore store;
  private StoreMetrics metrics;

  @BeforeEach
  void bind() throws IOException {
    store = SketchStore.open(directory);
    metrics = new StoreMetrics(store, 2);
    metrics.bindTo(registry);
  }

  @AfterEach
  void close() {
    metrics.close();
    assertThat(registry.getMeters()).isEmpty();
    store.close();
  }

  private List<String> scrape() {
    return registry.scrape().lines().filter(line -> !line.startsWith("#")).toList();
  }

  @Test
  void anEmptySketchOfAnyTypeCanBeScraped() throws IOException {
    for (SketchType<?> type : SketchType.all()) {
      store.openOrCreate(type.name(), TypeDescriptor.exampleOf(type, 100));
    }
    Files.writeString(store.pathOf("junk"), "junk");
    metrics.refresh();
    assertThat(scrape())
        .contains(
            "shmsketch_quantile{key=\"\",name=\"quantiles\",quantile=\"0.99\"} NaN",
            "shmsketch_readable{name=\"junk\"} 0.0")
        .filteredOn(line -> line.startsWith("shmsketch_health") && line.endsWith(" 0.0"))
        .hasSameSizeAs(SketchType.all());
  }

  @Test
  void valuesAreReadAtTheScrapeAndFollowAReplacement() throws IOException {
    var latency = store.openOrCreate("ms", SketchMap.spec(QuantileSketch.spec(0.01), 2).textKeys());
    latency.getOrCreate("/cart").record(5);
    HyperLogLog users = store.openOrCreate("users", HyperLogLog.spec(10).singleWriter());
    store.openOrCreate("top", StreamSummary.spec(10).longKeys()).add(-7, 3);
    metrics.refresh();
    latency.getOrCreate("/cart").record(64);
    users.add("ada");
    assertThat(scrape())
        .contains(
            "shmsketch_quantile{key=\"/cart\",name=\"ms\",quantile=\"0.99\"} 64.0",
            "shmsketch_value{item=\"\",key=\"/cart\",name=\"ms\"} 2.0",
            "shmsketch_value{item=\"\",key=\"\",name=\"users\"} 1.0",
            "shmsketch_value{item=\"\",key=\"-7\",name=\"top\"} 3.0");

    store.reset("top");
    store.delete("ms");
    assertThat(scrape())
        .contains(
            "shmsketch_value{item=\"\",key=\"-7\",name=\"top\"} 0.0",
            "shmsketch_value{item=\"\",key=\"/cart\",name=\"ms\"} NaN");
    metrics.refresh();
    assertThat(scrape()).noneMatch(line -> line.contains("\"ms\"") || line.contains("-7"));
  }

  @Test
  void aKeysGaugeFollowsAReplacementByAnotherType() throws IOException {
    store.openOrCreate("hits", CounterMap.spec(10).textKeys()).addAndGet("7", 1);
    metrics.refresh();
    store.replace("hits", StreamSummary.spec(10).longKeys(), top -> top.add(7, 3));
    metrics.refresh();
    assertThat(scrape()).contains("shmsketch_value{item=\"\",key=\"7\",name=\"hits\"} 3.0");
  }

  @Test
  void healthShowsAWarningThatASampleOfAMapMisses() throws IOException {
    var map = store.openOrCreate("ms", SketchMap.spec(QuantileSketch.spec(0.1), 1000));
    for (long key = 0; key < 1000; key++) {
      map.getOrCreate(key).record(key == 500 ? Double.MIN_NORMAL : 1);
    }
    assertThat(map.health()).isEqualTo(Health.OK);
    metrics.refresh();
    assertThat(scrape()).contains("shmsketch_health{name=\"ms\",type=\"sketch-map\"} 1.0");
  }

  @Test
  void onlyTheBusiestKeysHaveGauges() throws IOException {
    CounterMap counts = store.openOrCreate("n", CounterMap.spec(10));
    counts.addAndGet(new byte[] {(byte) 0xFE}, 3);
    counts.addAndGet(new byte[] {(byte) 0xFF}, 2);
    counts.addAndGet("quiet", 1);
    metrics.refresh();
    assertThat(scrape())
        .contains("shmsketch_left_out_keys{name=\"n\"} 1.0")
        .filteredOn(line -> line.startsWith("shmsketch_value"))
        .containsExactly(
            "shmsketch_value{item=\"\",key=\"\uFFFDfe\",name=\"n\"} 3.0",
            "shmsketch_value{item=\"\",key=\"\uFFFDff\",name=\"n\"} 2.0");
  }
}
