package io.shmsketch.crash;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.membership.FuseFilter;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.ordered.SkipListSet;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.agrona.concurrent.EpochClock;

/**
 * One spec of every type that takes updates, from its descriptor, and the same way to fill and
 * check each.
 */
public final class Samples {
  /** The keys that each of {@link #specs} has room for. */
  public static final int CAPACITY = 20_000;

  private static final int SCORES = 97;

  private Samples() {}

  public static List<SketchSpec<?>> specs() {
    return specs(CAPACITY);
  }

  /** Returns every type but the fuse filter, which is built once and takes no updates. */
  public static List<SketchType<?>> types() {
    return SketchType.all().stream()
        .filter(type -> type.handleClass() != FuseFilter.class)
        .toList();
  }

  /** Returns a spec of each of the {@link #types}, with room for so many keys. */
  public static List<SketchSpec<?>> specs(int keys) {
    return types().stream()
        .<SketchSpec<?>>map(type -> TypeDescriptor.exampleOf(type, keys))
        .toList();
  }

  /** Returns a fuse filter of the keys below {@code count}. */
  public static FuseFilter fuseFilter(int count) {
    return FuseFilter.builder(0.01).addAll(LongStream.range(0, count).toArray()).build();
  }

  /** Returns a handle that reads a clock, if the sketch has any use for one. */
  @SuppressWarnings("unchecked") // withClock keeps the type
  public static <T extends Sketch> T onClock(T sketch, EpochClock clock) {
    try {
      return (T) sketch.getClass().getMethod("withClock", EpochClock.class).invoke(sketch, clock);
    } catch (NoSuchMethodException timeless) {
      return sketch;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot set a clock", e);
    }
  }

  /** Adds the keys from {@code from} up to {@code to}, as one batch. */
  public static void add(Sketch sketch, long from, long to) {
    long[] keys = LongStream.range(from, to).toArray();
    KeyBatch batch = new KeyBatch();
    Arrays.stream(keys).forEach(key -> batch.add(bytesOf(key)));
    Optional<Filler> own = fillerOf(sketch);
    if (own.isPresent()) {
      own.get().add(sketch, keys);
    } else if (sketch instanceof SkipListSet set) {
      set.putAll(batch, Arrays.stream(keys).mapToDouble(key -> (double) (key % SCORES)).toArray());
    } else {
      ((KeySink) sketch).addAll(batch);
    }
  }

  /** Returns whether the sketch reflects the keys below {@code count}. */
  public static boolean holds(Sketch sketch, long count) {
    return holds(sketch, LongStream.range(0, count).toArray());
  }

  /** Returns whether the sketch reflects some distinct keys, as far as its type can tell. */
  static boolean holds(Sketch sketch, long[] keys) {
    LongStream each = Arrays.stream(keys);
    Optional<Filler> own = fillerOf(sketch);
    if (own.isPresent()) {
      return own.get().holds(sketch, keys);
    }
    if (sketch instanceof MembershipFilter filter) {
      return each.allMatch(key -> filter.mightContain(bytesOf(key)));
    }
    if (sketch instanceof FrequencySketch counts) {
      return counts.total() >= keys.length
          && each.allMatch(key -> counts.estimate(bytesOf(key)) > 0);
    }
    if (sketch instanceof DistinctCounter distinct) {
      return distinct.upperBound(4) >= keys.length;
    }
    if (sketch instanceof SkipListSet set) {
      return each.allMatch(key -> set.score(bytesOf(key)) == (double) (key % SCORES));
    }
    return sketch.statistics().count() >= keys.length;
  }

  /** Returns a long as its bytes, which a sketch of either declared key type takes. */
  public static byte[] bytesOf(long key) {
    return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(key).array();
  }

  /**
   * A {@link Workload} implements this too if its type is filled or checked in a way of its own.
   */
  interface Filler {
    void add(Sketch sketch, long[] keys);

    boolean holds(Sketch sketch, long[] keys);
  }

  private static Optional<Filler> fillerOf(Sketch sketch) {
    return Workloads.ownOf(sketch.spec().type())
        .filter(Filler.class::isInstance)
        .map(Filler.class::cast);
  }
}
