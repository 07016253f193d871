package io.shmsketch.store;

import io.shmsketch.Sketch;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.ordered.SkipListSet;
import java.util.stream.LongStream;

/** Fills and checks a filter or a sorted set, for a test to which the type matters little. */
final class Longs {
  private Longs() {}

  /** Adds the keys from {@code from} up to {@code to}, as one batch. */
  static void add(Sketch sketch, long from, long to) {
    long[] keys = LongStream.range(from, to).toArray();
    if (sketch instanceof SkipListSet set) {
      set.putAll(keys, new double[keys.length]);
    } else {
      ((MembershipFilter) sketch).addAll(keys);
    }
  }

  static boolean has(Sketch sketch, long key) {
    return sketch instanceof SkipListSet set
        ? !Double.isNaN(set.score(key))
        : ((MembershipFilter) sketch).mightContain(key);
  }

  /** Returns whether the sketch has every key below {@code count}. */
  static boolean holds(Sketch sketch, long count) {
    return LongStream.range(0, count).allMatch(key -> has(sketch, key));
  }
}
