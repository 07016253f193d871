package io.shmsketch.internal.kernel.summary;

import static io.shmsketch.internal.kernel.summary.SummaryShape.DOUBT;
import static io.shmsketch.internal.kernel.summary.SummaryShape.FIRST_PLACE;
import static io.shmsketch.internal.kernel.summary.SummaryShape.FLOOR;
import static io.shmsketch.internal.kernel.summary.SummaryShape.SHIFT;
import static io.shmsketch.internal.kernel.summary.SummaryShape.TOTAL;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Answers queries on a {@link SpaceSaving} summary. It never writes or waits, and starts a read
 * again only if a key has entered or left the one bucket that it was reading.
 */
public final class SummaryReader implements Summary {
  private final Memory memory;
  private final long base;
  private final SummaryShape shape;
  private final KeyHasher hasher;
  private final Places places;
  private final Commits commits;

  public SummaryReader(Memory memory, long base, SummaryShape shape, KeyHasher hasher) {
    this.memory = memory;
    this.base = base;
    this.shape = shape;
    this.hasher = hasher;
    this.places = new Places(memory, base, shape);
    this.commits = new Commits(memory, base, places);
  }

  @Override
  public int capacity() {
    return shape.capacity();
  }

  /** Places are first taken in order, and a count never returns to 0. */
  @Override
  public int size() {
    int used = 0;
    for (int step = Integer.highestOneBit(shape.places()); step > 0; step >>= 1) {
      if (used + step <= shape.places() && count(FIRST_PLACE + used + step - 1) != 0) {
        used += step;
      }
    }
    return used;
  }

  @Override
  public long total() {
    return memory.getVolatile(base + TOTAL);
  }

  @Override
  public long errorBound() {
    return Counts.plus(count(FLOOR), count(SHIFT));
  }

  /** An update writes the total first, so reading it last makes it cover the others. */
  @Override
  public Totals totals() {
    long floor = count(FLOOR);
    long shift = count(SHIFT);
    return new Totals(total(), floor, shift);
  }

  @Override
  public long estimate(KeyView key) {
    long bucket = places.bucket(Places.hashOf(key));
    while (true) {
      long head = memory.getVolatile(bucket);
      int place = places.find((int) head, key);
      VarHandle.acquireFence(); // The floor must be read after an eviction that the walk saw.
      long count = places.count(Math.max(place, FLOOR));
      if (places.confirms(bucket, head, place)) {
        return Counts.plus(count, count(SHIFT));
      }
    }
  }

  @Override
  public void scan(LongPredicate wanted, Consumer<Held> sink) {
    for (int place = FIRST_PLACE; place < shape.endOfPlaces(); place++) {
      long count = count(place);
      if (count == 0) {
        return;
      }
      Held held = wanted.test(count) ? read(place) : null;
      if (held != null) {
        sink.accept(held);
      }
    }
  }

  /** Returns the key of a place, or null if it has been evicted since the call began. */
  private @Nullable Held read(int place) {
    long doubtOffset = places.record(place) + DOUBT;
    while (true) {
      long bucket = places.bucketOf(place);
      long head = memory.getVolatile(bucket);
      long link = places.linkTo(place, bucket);
      byte[] key = places.key(place);
      // A merge writes the halves of a doubt one by one, after the count that goes with it.
      long low = memory.getVolatile(doubtOffset);
      long high = memory.getVolatile(doubtOffset + Long.BYTES);
      boolean torn = commits.isHalfWritten(place);
      long count = count(place);
      if (places.confirms(bucket, head, link)
          && memory.getVolatile(doubtOffset) == low
          && memory.getVolatile(doubtOffset + Long.BYTES) == high) {
        long doubt = high << Integer.SIZE | Integer.toUnsignedLong((int) low);
        // A doubt is negative if the shift holds some of a key's own weight, so this can overflow.
        long certain = torn ? Math.max(0, count - count(FLOOR)) : Counts.clamp(count - doubt);
        return link == 0 ? null : new Held(key, count, certain);
      }
    }
  }

  @Override
  public void verify() {
    commits.verify();
    Totals totals = totals();
    require((totals.total() | totals.floor() | totals.shift()) >= 0, "a total is negative");
    for (int i = 0; i < shape.bucketCount(); i++) {
      long bucket = base + shape.buckets() + (long) i * Long.BYTES;
      long head = memory.getVolatile(bucket);
      if ((int) head != 0) {
        places.confirms(bucket, head, places.linkTo(0, bucket));
      }
    }
    KeyView view = new KeyView();
    for (int place = FIRST_PLACE; place < shape.endOfPlaces(); place++) {
      long count = count(place);
      if (count != 0 && !commits.isHalfWritten(place)) {
        require(count > 0 && count <= total(), "a count is above the total");
        require(place == FIRST_PLACE || count(place - 1) != 0, "a place has been emptied");
        Held held = read(place);
        long found =
            held == null ? 0 : estimate(view.setStored(held.key(), held.key().length, hasher));
        require(found >= count || count(FLOOR) >= count, "a key is not in its bucket");
      }
    }
  }

  private long count(int place) {
    return memory.getVolatile(places.countOffset(place));
  }

  private static void require(boolean holds, String fault) {
    if (!holds) {
      throw new SketchDamagedException(fault);
    }
  }
}
