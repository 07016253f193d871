package io.shmsketch.benchmarks.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.Sketch;
import io.shmsketch.SketchType;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.crash.Samples;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.membership.RemovableFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.quantile.DistributionSketch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Uses the whole library before something is timed. The JVM compiles a method for the callers and
 * types that it has seen, so code that structures share is at its fastest in a program that uses
 * only one of them. This takes that advantage away.
 */
public final class MixedUse {
  /** The JVM starts to record a method's types and branches after about 200 calls. */
  private static final int TURNS = 400;

  private static final int BATCH = 16;

  private final List<Sketch> sketches = new ArrayList<>();
  private final String[] texts = new String[TURNS];
  private final byte[][] arrays = new byte[TURNS][];
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(12);
  private final boolean[] answers = new boolean[BATCH];
  private final long[] longs = new long[BATCH];
  private final KeyBatch batch = new KeyBatch();
  private long number;
  private String text = "";
  private byte[] bytes = {};

  /** Creates every type in both writer modes, and some in other shapes and in direct memory. */
  public MixedUse() throws IOException {
    int capacity = 8 * TURNS;
    for (SketchType<?> type : Samples.types()) {
      sketches.add(Scratch.mapped(TypeDescriptor.exampleOf(type, capacity)));
      sketches.add(Scratch.mapped(TypeDescriptor.exampleOf(type, capacity).singleWriter()));
    }
    sketches.add(Samples.fuseFilter(capacity));
    sketches.add(BloomFilter.spec(capacity, 1e-3).allocateDirect());
    sketches.add(BloomFilter.spec(capacity, 1e-9).withSeed(1).allocateDirect());
    sketches.add(Scratch.mapped(ExactSet.spec(capacity, Duration.ofHours(1))));
    Arrays.setAll(texts, i -> i % 8 == 0 ? Texts.notAscii(i) : Texts.id(i));
    Arrays.setAll(arrays, i -> Integer.toString(i).getBytes(UTF_8));
  }

  /**
   * Uses every sketch by turns, with single keys and batches, and then releases {@link Scratch}.
   */
  public static void exercise() throws Exception {
    MixedUse use = new MixedUse();
    for (int turn = 0; turn < TURNS; turn++) {
      use.turn(turn);
      use.batch.add(use.text);
      use.longs[turn % BATCH] = turn;
      if (turn % BATCH == BATCH - 1) {
        use.sketches.forEach(use::batches);
        use.batch.clear();
      }
    }
    Scratch.release();
  }

  /** Makes a few calls with single keys on each sketch. This itself allocates nothing. */
  public void turn(int turn) {
    int key = turn % TURNS;
    number = key;
    text = texts[key];
    bytes = arrays[key];
    buffer.putInt(0, key);
    for (int i = 0; i < sketches.size(); i++) {
      singleKeys(sketches.get(i));
    }
  }

  private void singleKeys(Sketch sketch) {
    if (sketch instanceof MembershipFilter filter) {
      answers[0] =
          filter.mightContain(number / 2)
              ^ filter.mightContain(text)
              ^ filter.mightContain(bytes)
              ^ filter.mightContain(buffer);
    }
    if (sketch instanceof DedupFilter filter) {
      answers[0] = filter.add(number) ^ filter.add(text) ^ filter.add(bytes);
    } else if (sketch instanceof RemovableFilter filter) {
      filter.add(number);
      filter.add(text);
      filter.remove(number);
      filter.remove(text);
    } else if (sketch instanceof RangeCounter counter) {
      counter.add(number);
    } else if (sketch instanceof FrequencySketch counts) {
      counts.add(number % BATCH);
      counts.add(text);
      counts.add(buffer, 1 + (counts.estimate(number) & counts.estimate(bytes) & 1));
    } else if (sketch instanceof DistinctCounter distinct) {
      distinct.add(number);
      distinct.add(text);
      distinct.add(bytes);
    } else if (sketch instanceof ThetaSketch theta) {
      theta.add(number);
      theta.add(text);
      theta.add(bytes);
    } else if (sketch instanceof SkipListSet set) {
      set.put(number / 2, set.score(text) > 0 ? 1 : (double) number);
    } else if (sketch instanceof ExactMap map) {
      map.put(text, bytes);
      answers[0] = map.contains(number) ^ map.putIfAbsent(number / 2, bytes);
    } else if (sketch instanceof ExactSet set) {
      answers[0] =
          set.add(number / 2)
              ^ set.add(text)
              ^ set.add(bytes)
              ^ set.contains(buffer)
              ^ set.contains(text);
    } else if (sketch instanceof CounterMap map) {
      map.addAndGet(text, map.addAndGet(number / 2, 1) + map.get(bytes));
    } else if (sketch instanceof RateLimiter limiter) {
      answers[0] = limiter.tryAcquire(number / 2) ^ limiter.tryAcquire(text);
    } else if (sketch instanceof DistributionSketch distribution) {
      distribution.record(number);
      distribution.record((double) number / 3);
    } else if (sketch instanceof SketchMap<?> map) {
      singleKeys(map.getOrCreate(number % BATCH));
      answers[0] = map.get(text) == null;
    } else if (!sketch.isReadOnly()) {
      throw new IllegalStateException("no use is made of " + sketch.spec().typeName());
    }
  }

  private void batches(Sketch sketch) {
    if (sketch instanceof MembershipFilter filter) {
      filter.mightContainEach(longs, answers);
      filter.mightContainEach(batch, answers);
    }
    if (sketch instanceof KeySink sink && !sketch.isReadOnly()) {
      sink.addAll(longs);
      if (!(sketch instanceof RangeCounter)) {
        sink.addAll(batch);
      }
    }
  }
}
