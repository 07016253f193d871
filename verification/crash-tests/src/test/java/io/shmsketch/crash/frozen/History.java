package io.shmsketch.crash.frozen;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.crash.Samples;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.ExactTable;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.membership.RemovableFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.quantile.DistributionSketch;
import java.time.Duration;

/**
 * The updates that every frozen file holds, which must never change. Keys are numbered, and arrive
 * in batches at fixed times. Each has a weight and a value, for the types that take one. Some are
 * removed again, from the types that can do so.
 */
final class History {
  /** The keys in a frozen file. Those from here on arrive at {@link #LATER}. */
  static final int KEYS = 60;

  /** A table with this limit gets much longer keys than the rest. */
  static final int LONG_KEY_BYTES = 160;

  static final int GROUPS = 7;
  static final int SLICES = 3;
  static final Duration WINDOW = Duration.ofMinutes(1);
  static final Duration PERIOD = Duration.ofHours(1);
  static final int BURST = 1000;

  private static final int PASSING_KEYS = 10;
  private static final long SWING = 1L << 62;
  private static final long START = 1_700_000_000_000L;

  /** The time of the third batch, by which the first has left a window. */
  static final long WRITTEN = START + 100_000;

  /** A time by which the second batch has left too. */
  static final long LATER = START + 150_000;

  private static final long[] BATCH_TIMES = {START, START + 60_000, WRITTEN, LATER};

  private History() {}

  static long timeOf(int key) {
    return BATCH_TIMES[3 * key / KEYS];
  }

  static long weightOf(int key) {
    return key % 20 == 0 ? 500 + key : 1 + key % 5;
  }

  static long valueOf(int key) {
    return (key * 37L % 71 - 35) * 1000;
  }

  /** Values are empty, short, outside their buckets, and longer than a span. */
  static byte[] contentOf(int key) {
    return ("v" + key).repeat(key % 20 == 1 ? 1000 : key % 60).getBytes(UTF_8);
  }

  static boolean isRemoved(int key) {
    return key % 10 == 9;
  }

  /** Text keys are of many lengths, and go beyond ASCII. */
  static byte[] bytesOf(Sketch sketch, int key) {
    if (sketch.spec().keyType() == KeyType.LONG || sketch instanceof RangeCounter) {
      return Samples.bytesOf(key);
    }
    String padding = sketch.spec().maxKeyBytes() == LONG_KEY_BYTES ? "--------" : "-";
    return ("clé " + key + padding.repeat(key % 19)).getBytes(UTF_8);
  }

  /** Makes the updates of the keys from {@code from} up to {@code to}. */
  static void apply(Sketch sketch, int from, int to) {
    for (int key = from; key < to; key++) {
      long time = timeOf(key);
      Sketch target = Samples.onClock(sketch, () -> time);
      if (target instanceof SketchMap<?> map) {
        target = map.getOrCreate(bytesOf(map, key % GROUPS));
      }
      add(target, key);
      if (isRemoved(key)) {
        remove(target, bytesOf(target, key));
      }
      if (target instanceof ExactTable && canRemove(target) && capacityOf(target) == 1) {
        // Even the smallest table has room for the history. Keys that come and go make it grow.
        for (int passing = 1; passing <= PASSING_KEYS; passing++) {
          add(target, 1000 * passing + key);
          remove(target, bytesOf(target, 1000 * passing + key));
        }
      }
    }
  }

  static long capacityOf(Sketch sketch) {
    return sketch.spec().parameters().get("capacity").longValue();
  }

  private static void add(Sketch sketch, int key) {
    byte[] bytes = bytesOf(sketch, key);
    if (sketch instanceof DedupFilter filter) {
      filter.add(bytes);
    } else if (sketch instanceof RemovableFilter filter) {
      filter.add(bytes);
    } else if (sketch instanceof FrequencySketch counts) {
      counts.add(bytes, weightOf(key));
    } else if (sketch instanceof DistinctCounter distinct) {
      distinct.add(bytes);
    } else if (sketch instanceof ThetaSketch theta) {
      theta.add(bytes);
    } else if (sketch instanceof ExactMap map) {
      map.put(bytes, contentOf(key), PERIOD);
    } else if (sketch instanceof SkipListSet set) {
      set.put(bytes, (double) valueOf(key));
    } else if (sketch instanceof ExactSet set) {
      set.add(bytes);
    } else if (sketch instanceof CounterMap counters) {
      counters.addAndGet(bytes, valueOf(key) + 1);
      if (key % 7 == 0) { // So wide a swing moves a count to a new record.
        counters.addAndGet(bytes, -SWING);
        counters.addAndGet(bytes, SWING);
      }
    } else if (sketch instanceof RateLimiter limiter) {
      limiter.tryAcquire(bytes, weightOf(key));
    } else {
      ((DistributionSketch) sketch).record(valueOf(key), weightOf(key));
    }
  }

  static boolean canRemove(Sketch sketch) {
    return sketch instanceof RemovableFilter
        || sketch instanceof SkipListSet
        || sketch instanceof ExactSet
        || sketch instanceof CounterMap
        || sketch instanceof ExactMap
        || (sketch instanceof SketchMap<?> map
            && map.innerSpec().type().handleClass() == ExactSet.class);
  }

  private static void remove(Sketch sketch, byte[] key) {
    if (sketch instanceof RemovableFilter filter) {
      filter.remove(key);
    } else if (sketch instanceof SkipListSet set) {
      set.remove(key);
    } else if (sketch instanceof ExactSet set) {
      set.remove(key);
    } else if (sketch instanceof CounterMap counters) {
      counters.remove(key);
    } else if (sketch instanceof ExactMap map) {
      map.remove(key);
    }
  }
}
