package io.shmsketch.crash;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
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
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.agrona.concurrent.EpochClock;

/** One spec of every type, and the same way to fill each. */
public final class Samples {
  /** The keys that each of {@link #specs} has room for. */
  public static final int CAPACITY = 20_000;

  /** So long that nothing expires during a run. */
  private static final Duration WINDOW = Duration.ofDays(3000);

  private Samples() {}

  public static List<SketchSpec<?>> specs() {
    return specs(CAPACITY, 0.001, 14, 10);
  }

  /** Returns specs with room for a few keys. */
  static List<SketchSpec<?>> tinySpecs() {
    return specs(20, 0.25, 4, 1);
  }

  private static List<SketchSpec<?>> specs(
      int capacity, double epsilon, int precision, int slices) {
    return List.of(
        BloomFilter.spec(capacity, 0.01),
        CountingBloomFilter.spec(capacity, 0.01),
        CuckooFilter.spec(capacity),
        GrowingBloomFilter.spec(capacity / 10, 0.001),
        WindowedBloomFilter.spec(capacity, 0.01, WINDOW, slices),
        CountMinSketch.spec(epsilon, 0.01),
        WindowedCountMinSketch.spec(epsilon, 0.01, WINDOW, slices),
        HeavyHitters.spec(epsilon, 24),
        StreamSummary.spec((int) (1 / epsilon), 24),
        RangeCounter.spec(precision + 8, Math.max(epsilon, 0.05), 4),
        HyperLogLog.spec(precision),
        WindowedHyperLogLog.spec(precision, WINDOW, slices),
        SkipListSet.spec(capacity, 24));
  }

  /** Returns a handle that reads a clock, if the sketch has a window. */
  @SuppressWarnings("unchecked") // withClock keeps the type
  public static <T extends Sketch> T onClock(T sketch, EpochClock clock) {
    if (sketch instanceof WindowedBloomFilter filter) {
      return (T) filter.withClock(clock);
    }
    if (sketch instanceof WindowedCountMinSketch counts) {
      return (T) counts.withClock(clock);
    }
    return sketch instanceof WindowedHyperLogLog distinct ? (T) distinct.withClock(clock) : sketch;
  }

  /** Adds the keys from {@code from} up to {@code to}, as one batch. */
  public static void add(Sketch sketch, long from, long to) {
    long[] keys = LongStream.range(from, to).toArray();
    KeyBatch batch = new KeyBatch();
    Arrays.stream(keys).forEach(key -> batch.add(bytesOf(key)));
    if (sketch instanceof KeySink sink) {
      sink.addAll(batch);
    } else {
      ((SkipListSet) sketch)
          .putAll(batch, Arrays.stream(keys).mapToDouble(key -> (double) (key % 97)).toArray());
    }
  }

  /** Returns a long as its bytes, which a sketch of either declared key type takes. */
  private static byte[] bytesOf(long key) {
    return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(key).array();
  }

  /** Returns whether the sketch reflects the keys below {@code count}. */
  public static boolean holds(Sketch sketch, long count) {
    LongStream keys = LongStream.range(0, count);
    if (sketch instanceof MembershipFilter filter) {
      return keys.allMatch(key -> filter.mightContain(bytesOf(key)));
    }
    if (sketch instanceof FrequencySketch counts) {
      return counts.total() >= count && keys.allMatch(key -> counts.estimate(bytesOf(key)) > 0);
    }
    if (sketch instanceof DistinctCounter distinct) {
      return distinct.upperBound(4) >= count;
    }
    return keys.allMatch(key -> ((SkipListSet) sketch).score(bytesOf(key)) == (double) (key % 97));
  }
}
