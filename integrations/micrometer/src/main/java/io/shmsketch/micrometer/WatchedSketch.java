package io.shmsketch.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Tags;
import io.shmsketch.Health;
import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.Statistics;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.StoredKey;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.store.Follower;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The gauges of one name in a store. A gauge stays registered while its sketch is replaced, so it
 * holds no handle, and finds the sketch again at each scrape.
 */
final class WatchedSketch {
  private static final double[] QUANTILES = {0.5, 0.9, 0.99, 0.999};
  private static final int TOP_KEYS = 10;
  private static final char NOT_TEXT = '\uFFFD';

  /** One gauge. */
  record Row(Metric metric, Tags tags, DoubleSupplier value) {
    /** Its key may have gone since the last refresh, or its sketch have another type by now. */
    double read() {
      try {
        return value.getAsDouble();
      } catch (RuntimeException gone) {
        return Double.NaN;
      }
    }
  }

  private record Member(StoredKey key, Sketch sketch, long weight) {}

  private final Tags name;
  private final Path file;
  private volatile @Nullable Follower<Sketch> follower;

  // What the last refresh found.
  private volatile @Nullable Statistics statistics;
  private volatile long leftOut;

  WatchedSketch(String name, Path file) {
    this.name = Tags.of("name", name);
    this.file = file;
  }

  /** Measures the sketch, and returns the gauges that it should have now. */
  List<Row> rows(int maxKeys) {
    List<Row> rows = new ArrayList<>();
    rows.add(new Row(Metric.READABLE, name, () -> statistics == null ? 0 : 1));
    try {
      if (follower == null) {
        follower = SketchFile.at(file).followReadOnly(Sketch.class);
      }
      Sketch sketch = sketch();
      statistics = sketch.statistics();
      addHealth(rows, name.and("type", sketch.spec().typeName()));
      leftOut =
          sketch instanceof SketchMap<?> map
              ? addMembers(rows, map, maxKeys)
              : addValues(rows, sketch, this::sketch, null, maxKeys);
    } catch (IOException | RuntimeException unreadable) {
      statistics = null;
    }
    return rows;
  }

  void close() {
    Follower<Sketch> open = follower;
    if (open != null) {
      open.close();
    }
  }

  private Sketch sketch() {
    return Objects.requireNonNull(follower).get();
  }

  private Statistics measured() {
    return Objects.requireNonNull(statistics);
  }

  private void addHealth(List<Row> rows, Tags tags) {
    rows.add(new Row(Metric.HEALTH, tags, this::healthLevel));
    rows.add(new Row(Metric.ITEMS, tags, () -> (double) measured().count()));
    rows.add(new Row(Metric.FILL, tags, () -> measured().fill()));
    rows.add(new Row(Metric.ERROR, tags, () -> measured().error()));
    rows.add(new Row(Metric.SIZE, tags, () -> (double) sketch().sizeInBytes()));
    rows.add(new Row(Metric.LEFT_OUT, name, () -> (double) leftOut));
  }

  /** A sketch's own check is quick and fresh, and the last measurement read all of it. */
  private double healthLevel() {
    return Math.max(levelOf(sketch().health()), levelOf(measured().health()));
  }

  private static int levelOf(Health health) {
    return switch (health.status()) {
      case OK -> 0;
      case WARNING -> 1;
      case FAILING -> 2;
    };
  }

  /** Adds the values of a map's busiest keys, and returns how many keys are left out. */
  private long addMembers(List<Row> rows, SketchMap<?> map, int maxKeys) {
    PriorityQueue<Member> busiest =
        new PriorityQueue<>(Comparator.comparingLong(Member::weight).thenComparing(Member::key));
    map.forEach(
        (key, inner) -> {
          busiest.add(new Member(key, inner, inner.statistics().count()));
          if (busiest.size() > maxKeys) {
            busiest.remove();
          }
        });
    long omitted = busiest.size() < maxKeys ? 0 : Math.max(0, map.size() - maxKeys);
    for (Member member : busiest) {
      byte[] key = member.key.bytes();
      Supplier<Sketch> inner = () -> Objects.requireNonNull(((SketchMap<?>) sketch()).get(key));
      omitted += addValues(rows, member.sketch, inner, textOf(key, map), TOP_KEYS);
    }
    return omitted;
  }

  /**
   * Adds the values of one sketch, and returns how many of its counters are left out.
   *
   * @param group its key, if it is in a map
   */
  private long addValues(
      List<Row> rows, Sketch now, Supplier<Sketch> later, @Nullable String group, int maxKeys) {
    if (now instanceof CounterMap counters) {
      List<CounterMap.Entry> highest = counters.top(maxKeys);
      for (CounterMap.Entry entry : highest) {
        byte[] key = entry.key().bytes();
        rows.add(
            value(group, textOf(key, now), () -> (double) ((CounterMap) later.get()).get(key)));
      }
      return highest.size() < maxKeys ? 0 : Math.max(0, counters.size() - maxKeys);
    }
    if (now instanceof TopKeysSketch frequent) {
      for (KeyCount entry : frequent.top(Math.min(TOP_KEYS, maxKeys)).certain()) {
        byte[] key = entry.key();
        rows.add(
            value(
                group,
                textOf(key, now),
                () -> (double) ((TopKeysSketch) later.get()).estimate(key)));
      }
    } else if (now instanceof DistributionSketch
        || now instanceof DistinctCounter
        || now instanceof ThetaSketch
        || group != null) {
      rows.add(value(group, "", () -> (double) later.get().statistics().count()));
    }
    if (now instanceof DistributionSketch) {
      for (double q : QUANTILES) {
        Tags tags = name.and("key", Objects.requireNonNullElse(group, ""), "quantile", "" + q);
        rows.add(new Row(Metric.QUANTILE, tags, () -> quantileOf(later.get(), q)));
      }
    }
    return 0;
  }

  /**
   * Prometheus's registry needs the same tags on every gauge of one name, even if some are empty.
   */
  private Row value(@Nullable String group, String item, DoubleSupplier value) {
    Tags tags =
        group == null ? name.and("key", item, "item", "") : name.and("key", group, "item", item);
    return new Row(Metric.VALUE, tags, value);
  }

  private static double quantileOf(Sketch sketch, double q) {
    Distribution values = ((DistributionSketch) sketch).distribution();
    return values.isEmpty() ? Double.NaN : values.quantile(q);
  }

  /** Spells a key so that no two have the same tag. One that is not text is marked, and in hex. */
  private static String textOf(byte[] key, Sketch owner) {
    boolean longs = owner.spec().keyType() == KeyType.LONG;
    if (longs && key.length == Long.BYTES) {
      return Long.toString(StoredKey.of(key).asLong());
    }
    String text = new String(key, UTF_8);
    return longs || text.indexOf(NOT_TEXT) >= 0 ? NOT_TEXT + HexFormat.of().formatHex(key) : text;
  }
}
