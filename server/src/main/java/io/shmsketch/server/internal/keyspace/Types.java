package io.shmsketch.server.internal.keyspace;

import io.shmsketch.Sketch;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.membership.RemovableFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.quantile.DistributionSketch;
import java.util.List;
import java.util.Map;

/** What Redis would call a sketch. */
public final class Types {
  public static final String STRING = "string";

  /** A class comes before its superclass. */
  private static final List<Map.Entry<Class<?>, String>> NAMES =
      List.of(
          Map.entry(ExactSet.class, "set"),
          Map.entry(ExactMap.class, "hash"),
          Map.entry(CounterMap.class, "hash"),
          Map.entry(SkipListSet.class, "zset"),
          Map.entry(DistinctCounter.class, STRING),
          Map.entry(RemovableFilter.class, "MBbloomCF"),
          Map.entry(MembershipFilter.class, "MBbloom--"),
          Map.entry(TopKeysSketch.class, "TopK-TYPE"),
          Map.entry(FrequencySketch.class, "CMSk-TYPE"),
          Map.entry(DistributionSketch.class, "TDIS-TYPE"));

  private Types() {}

  /** Returns the name of a sketch's type, which is our own where Redis has nothing like it. */
  public static String nameOf(Sketch sketch) {
    return NAMES.stream()
        .filter(type -> type.getKey().isInstance(sketch))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(sketch.spec().typeName());
  }

  /** Returns whether a sketch is a set, a hash or a sorted set, and has no member. */
  static boolean isEmptyCollection(Sketch sketch) {
    return (sketch instanceof ExactSet set && set.isEmpty())
        || (sketch instanceof ExactMap map && map.isEmpty())
        || (sketch instanceof CounterMap counters && counters.isEmpty())
        || (sketch instanceof SkipListSet sorted && sorted.size() == 0);
  }
}
