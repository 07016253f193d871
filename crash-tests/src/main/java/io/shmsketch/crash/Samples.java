package io.shmsketch.store;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** One spec of every type, and the same way to fill each. */
final class Samples {
  private static final Duration WINDOW = Duration.ofDays(3000);

  private Samples() {}

  static List<SketchSpec<?>> specs() {
    return List.of(
        BloomFilter.spec(20_000, 0.001),
        CountingBloomFilter.spec(20_000, 0.01),
        CuckooFilter.spec(20_000),
        GrowingBloomFilter.spec(20_000, 0.001),
        WindowedBloomFilter.spec(20_000, 0.01, WINDOW, 2),
        CountMinSketch.spec(0.001, 0.01),
        WindowedCountMinSketch.spec(0.001, 0.01, WINDOW, 2),
        HeavyHitters.spec(0.01),
        StreamSummary.spec(500),
        RangeCounter.spec(24, 0.05),
        HyperLogLog.spec(14),
        WindowedHyperLogLog.spec(12, WINDOW, 2),
        SkipListSet.spec(20_000, 8));
  }

  static void add(Sketch sketch, long from, long to) {
    long[] keys = LongStream.range(from, to).toArray();
    if (sketch instanceof MembershipFilter filter) {
      filter.addAll(keys);
    } else if (sketch instanceof FrequencySketch counts) {
      counts.addAll(keys);
    } else if (sketch instanceof DistinctCounter distinct) {
      distinct.addAll(keys);
    } else {
      ((SkipListSet) sketch)
          .putAll(keys, Arrays.stream(keys).mapToDouble(key -> (double) (key % 97)).toArray());
    }
  }

  /** Returns whether the sketch reflects the keys below {@code count}. */
  static boolean holds(Sketch sketch, long count) {
    LongStream keys = LongStream.range(0, count);
    if (sketch instanceof MembershipFilter filter) {
      return keys.allMatch(filter::mightContain);
    }
    if (sketch instanceof FrequencySketch counts) {
      return counts.total() >= count && keys.allMatch(key -> counts.estimate(key) > 0);
    }
    if (sketch instanceof DistinctCounter distinct) {
      return distinct.upperBound(4) >= count;
    }
    return keys.allMatch(key -> ((SkipListSet) sketch).score(key) == (double) (key % 97));
  }
}
