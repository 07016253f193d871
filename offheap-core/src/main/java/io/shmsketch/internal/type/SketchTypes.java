package io.shmsketch.internal.type;

import io.shmsketch.SketchFormatException;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;

/**
 * The registry of structures. Each layout class has a static {@code TYPE}. They are reached by name
 * so that they can stay package-private, and so that a program loads only those that it uses.
 */
public final class SketchTypes {
  // The ids are part of the file format.
  private static final List<Entry> ENTRIES =
      List.of(
          new Entry(1, "bloom", "membership.BloomLayout"),
          new Entry(2, "counting-bloom", "membership.CountingBloomLayout"),
          new Entry(3, "cuckoo", "membership.CuckooLayout"),
          new Entry(4, "count-min", "frequency.CountMinLayout"),
          new Entry(5, "heavy-hitters", "frequency.HeavyHittersLayout"),
          new Entry(6, "range-count", "frequency.RangeCounterLayout"),
          new Entry(7, "hll", "cardinality.HyperLogLogLayout"),
          new Entry(8, "sorted-set", "ordered.SkipListLayout"),
          new Entry(9, "stream-summary", "frequency.StreamSummaryLayout"),
          new Entry(10, "windowed-bloom", "membership.WindowedBloomLayout"),
          new Entry(11, "windowed-count-min", "frequency.WindowedCountMinLayout"),
          new Entry(12, "windowed-hll", "cardinality.WindowedHyperLogLogLayout"),
          new Entry(13, "growing-bloom", "membership.GrowingBloomLayout", 2));

  private static final int LAST_ID_IN_FORMAT_ONE = 13;

  private record Entry(int id, String name, String layoutClass, int newestLayoutVersion) {
    Entry(int id, String name, String layoutClass) {
      this(id, name, layoutClass, 1);
    }

    SketchType<?> load() {
      try {
        Field type = Class.forName("io.shmsketch." + layoutClass).getDeclaredField("TYPE");
        type.setAccessible(true);
        return (SketchType<?>) type.get(null);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("no layout for " + name, e);
      }
    }
  }

  private SketchTypes() {}

  public static List<String> names() {
    return ENTRIES.stream().map(Entry::name).toList();
  }

  public static Optional<SketchType<?>> named(String name) {
    return ENTRIES.stream().filter(entry -> entry.name.equals(name)).findAny().map(Entry::load);
  }

  /** Returns the type that a header names, if this release can read that version of its layout. */
  static SketchType<?> stored(int id, int layoutVersion) throws SketchFormatException {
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

  static boolean isInFormatOne(SketchType<?> type) {
    return idOf(type) <= LAST_ID_IN_FORMAT_ONE;
  }

  static int idOf(SketchType<?> type) {
    return ENTRIES.get(names().indexOf(type.name())).id;
  }
}
