package io.shmsketch.micrometer;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Publishes the health and the values of every sketch in a store as gauges. It only reads, so any
 * process may bind a store, whoever writes to it.
 *
 * <p>Values and health are read at each scrape. A background thread looks for new sketches and keys
 * every ten seconds, and measures the fill and the error, which may take a pass over each sketch. A
 * quantile of no values is NaN. docs/monitoring.md lists the gauges.
 */
public final class StoreMetrics implements MeterBinder, AutoCloseable {
  private static final Duration REFRESH = Duration.ofSeconds(10);
  private static final int DEFAULT_MAX_KEYS = 1000;

  private record GaugeId(Metric metric, Tags tags) {}

  private final SketchStore store;
  private final int maxKeys;
  private final Map<String, WatchedSketch> sketches = new HashMap<>();
  private final List<Map<Metric, MultiGauge>> bound = new ArrayList<>();
  private final ScheduledExecutorService refresher =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "shmsketch-metrics");
            thread.setDaemon(true);
            return thread;
          });

  /**
   * The rows of the last refresh. Micrometer keeps a gauge's first function for as long as its tags
   * stay, though its sketch may have been replaced by one of another type. So gauges look here.
   */
  private volatile Map<GaugeId, WatchedSketch.Row> latest = Map.of();

  /** Publishes the 1,000 busiest keys of each sketch. The caller closes the store. */
  public StoreMetrics(SketchStore store) {
    this(store, DEFAULT_MAX_KEYS);
  }

  /** Publishes at most {@code maxKeys} keys of each sketch, the busiest first. */
  public StoreMetrics(SketchStore store, int maxKeys) {
    if (maxKeys < 1) {
      throw new IllegalArgumentException("maxKeys must be positive, not " + maxKeys);
    }
    this.store = store;
    this.maxKeys = maxKeys;
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    Map<Metric, MultiGauge> gauges = new EnumMap<>(Metric.class);
    for (Metric metric : Metric.values()) {
      gauges.put(
          metric, MultiGauge.builder(metric.id).description(metric.description).register(registry));
    }
    bound.add(gauges);
    if (bound.size() == 1) {
      long millis = REFRESH.toMillis();
      var unused =
          refresher.scheduleWithFixedDelay(this::refresh, millis, millis, TimeUnit.MILLISECONDS);
    }
    refresh();
  }

  /** Gives gauges to new sketches and keys now, and takes them from those that are gone. */
  public synchronized void refresh() {
    if (refresher.isShutdown()) {
      return;
    }
    try {
      Set<String> names = Set.copyOf(store.list());
      for (Map.Entry<String, WatchedSketch> known : Map.copyOf(sketches).entrySet()) {
        if (!names.contains(known.getKey())) {
          sketches.remove(known.getKey());
          known.getValue().close();
        }
      }
      List<WatchedSketch.Row> rows = new ArrayList<>();
      for (String name : names) {
        rows.addAll(
            sketches
                .computeIfAbsent(name, absent -> new WatchedSketch(name, store.pathOf(name)))
                .rows(maxKeys));
      }
      publish(rows);
    } catch (IOException | RuntimeException | InternalError e) { // or a file was cut short
      System.getLogger("io.shmsketch.micrometer")
          .log(System.Logger.Level.WARNING, "cannot list the sketches: " + e.getMessage());
    }
  }

  private void publish(List<WatchedSketch.Row> rows) {
    Map<GaugeId, WatchedSketch.Row> byId = new HashMap<>();
    rows.forEach(row -> byId.put(new GaugeId(row.metric(), row.tags()), row));
    latest = byId;
    for (Map<Metric, MultiGauge> gauges : bound) {
      gauges.forEach(
          (metric, gauge) ->
              gauge.register(
                  byId.keySet().stream()
                      .filter(id -> id.metric() == metric)
                      .map(id -> MultiGauge.Row.of(id.tags(), id, this::read))
                      .toList()));
    }
  }

  private double read(GaugeId id) {
    WatchedSketch.Row row = latest.get(id);
    return row == null ? Double.NaN : row.read();
  }

  /** Removes the gauges, and stops the thread. */
  @Override
  public synchronized void close() {
    refresher.shutdown();
    publish(List.of());
    sketches.values().forEach(WatchedSketch::close);
    sketches.clear();
  }
}
