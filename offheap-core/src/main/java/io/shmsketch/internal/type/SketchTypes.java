package io.shmsketch.internal.type;

import io.shmsketch.SketchFormatException;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The list of structures. Each layout class has its {@link TypeDescriptor} in a static field named
 * {@code TYPE}. They are reached by name so that they can stay package-private, and so that a
 * program loads only those that it uses.
 */
public final class SketchTypes {
  // The ids are part of the file format.
  private static final List<Entry> ENTRIES =
      new CopyOnWriteArrayList<>(
          List.of(
              new Entry(1, "bloom", "membership.BloomLayout"),
              new Entry(2, "counting-bloom", "membership.CountingBloomLayout"),
              new Entry(3, "cuckoo", "membership.CuckooLayout"),
              new Entry(4, "count-min", "frequency.CountMinLayout"),
              new Entry(5, "heavy-hitters", "frequency.HeavyHittersLayout", 2),
              new Entry(6, "range-count", "frequency.RangeCounterLayout"),
              new Entry(7, "hll", "cardinality.HyperLogLogLayout", 2),
              new Entry(8, "sorted-set", "ordered.SkipListLayout"),
              new Entry(9, "stream-summary", "frequency.StreamSummaryLayout", 2),
              new Entry(10, "windowed-bloom", "membership.WindowedBloomLayout", 2),
              new Entry(11, "windowed-count-min", "frequency.WindowedCountMinLayout"),
              new Entry(12, "windowed-hll", "cardinality.WindowedHyperLogLogLayout"),
              new Entry(13, "growing-bloom", "membership.GrowingBloomLayout", 2),
              new Entry(14, "exact-set", "exact.ExactSetLayout", 2),
              new Entry(15, "counters", "exact.CounterMapLayout", 2),
              new Entry(16, "rate-limiter", "exact.RateLimiterLayout", 2),
              new Entry(17, "quantiles", "quantile.QuantileLayout", 2),
              new Entry(18, "windowed-quantiles", "quantile.WindowedQuantileLayout", 2),
              new Entry(19, "windowed-heavy-hitters", "frequency.WindowedHeavyHittersLayout", 2),
              new Entry(20, "sketch-map", "keyed.SketchMapLayout", 2),
              new Entry(21, "exact-map", "exact.ExactMapLayout"),
              new Entry(30, "theta", "cardinality.ThetaLayout"),
              new Entry(31, "fuse", "membership.FuseLayout")));

  /** One line of the list. */
  record Entry(int id, String name, String layoutClass, int newestLayoutVersion) {
    Entry(int id, String name, String layoutClass) {
      this(id, name, layoutClass, 1);
    }

    TypeDescriptor<?> load() {
      try {
        Field type = Class.forName("io.shmsketch." + layoutClass).getDeclaredField("TYPE");
        type.setAccessible(true);
        return (TypeDescriptor<?>) type.get(null);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("no layout for " + name, e);
      }
    }
  }

  private SketchTypes() {}

  /** Returns the list itself, to which the test of adding a type adds its line. */
  static List<Entry> entries() {
    return ENTRIES;
  }

  static List<TypeDescriptor<?>> all() {
    return ENTRIES.stream().<TypeDescriptor<?>>map(Entry::load).toList();
  }

  static Optional<TypeDescriptor<?>> named(String name) {
    return ENTRIES.stream().filter(entry -> entry.name.equals(name)).findAny().map(Entry::load);
  }

  /** Returns the type that a header names, if this release can read that version of its layout. */
  static TypeDescriptor<?> stored(int id, int layoutVersion) throws SketchFormatException {
    for (Entry entry : ENTRIES) {
      if (entry.id == id && layoutVersion > entry.newestLayoutVersion) {
        throw new SketchFormatException(
            "unknown layout version "
                + layoutVersion
                + " of "
                + entry.name
                + ": try a newer release");
      }
      if (entry.id == id) {
        return entry.load();
      }
    }
    throw new SketchFormatException("unknown type " + id + ": try a newer release");
  }

  static int idOf(TypeDescriptor<?> type) {
    for (Entry entry : ENTRIES) {
      if (entry.name.equals(type.name())) {
        return entry.id;
      }
    }
    throw new IllegalArgumentException(type + " is not in the list of types");
  }
}
