package io.shmsketch.internal.kernel.quantile;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;
import java.util.Arrays;

/**
 * The counters that one pass over a sketch found above zero, copied to the heap. Queries work on
 * such a copy, because a total from one pass and a walk in another would disagree while writers are
 * active.
 *
 * <p>An <em>entry</em> is the count of one bucket in one slice of time. Entries are in order of
 * bucket, and then of slice. A sketch without a window has only slice 0.
 */
public final class Reading extends Scratch {
  private static final ScratchPool<Reading> POOL = new ScratchPool<>(() -> new Reading(false));

  /** Only {@link #since} does. A borrowed reading may have a bucket's slices in one entry. */
  final boolean needsSlices;

  private int[] buckets = {};
  private long[] slices = {};
  private long[] counts = {};
  private int size;
  private long total;

  /**
   * In a map, the ticket of the key that was read. One that is removed and comes back has another.
   */
  public long ticket;

  /** Makes an empty reading that its caller keeps, and need not close. */
  public Reading() {
    this(true);
  }

  private Reading(boolean needsSlices) {
    this.needsSlices = needsSlices;
  }

  public static Reading borrow() {
    return POOL.borrow();
  }

  void clear() {
    size = 0;
    total = 0;
  }

  /** Adds an entry after the others, unless its count is zero. */
  void append(int bucket, long slice, long count) {
    if (count == 0) {
      return;
    }
    if (count < 0 || total + count < 0) {
      throw new SketchDamagedException("an impossible count of values");
    }
    if (size == buckets.length) {
      int room = Math.max(64, 2 * size);
      slices = Arrays.copyOf(slices, room);
      counts = Arrays.copyOf(counts, room);
      buckets = Arrays.copyOf(buckets, room);
    }
    buckets[size] = bucket;
    slices[size] = slice;
    counts[size++] = count;
    total += count;
  }

  /** Drops the entries of the slices before {@code first}. */
  void keepFrom(long first) {
    int entries = size;
    clear();
    for (int entry = 0; entry < entries; entry++) {
      append(buckets[entry], slices[entry], slices[entry] < first ? 0 : counts[entry]);
    }
  }

  public int size() {
    return size;
  }

  public int bucket(int entry) {
    return buckets[entry];
  }

  public long count(int entry) {
    return counts[entry];
  }

  public long total() {
    return total;
  }

  /**
   * Returns what was added after an earlier reading of the same sketch, as a new reading with one
   * entry for each bucket. The subtraction is by slice, so what has expired since takes nothing
   * away.
   */
  public Reading since(Reading earlier) {
    Reading added = new Reading();
    long sum = 0;
    for (int entry = 0, old = 0; entry < size; entry++) {
      while (old < earlier.size && compare(entry, earlier, old) > 0) {
        old++;
      }
      boolean seen =
          ticket == earlier.ticket && old < earlier.size && compare(entry, earlier, old) == 0;
      sum += counts[entry] - (seen ? earlier.counts[old] : 0);
      if (entry + 1 == size || buckets[entry + 1] != buckets[entry]) {
        added.append(buckets[entry], 0, sum);
        sum = 0;
      }
    }
    return added;
  }

  private int compare(int entry, Reading other, int othersEntry) {
    int byBucket = Integer.compare(buckets[entry], other.buckets[othersEntry]);
    return byBucket != 0 ? byBucket : Long.compare(slices[entry], other.slices[othersEntry]);
  }

  /** Returns the least value at or below which a share {@code q} of the values lie. */
  public double quantile(BucketScale scale, double q) {
    if (!(q >= 0 && q <= 1)) {
      throw new IllegalArgumentException("q must be from 0 to 1, not " + q);
    }
    requireValues();
    // A rank of q * total, rounded up, would be one too high for 0.07 of 100, so shares are
    // compared.
    int entry = q == 1 ? size - 1 : 0;
    for (long seen = counts[entry]; entry < size - 1 && (double) seen / (double) total < q; ) {
      seen += counts[++entry];
    }
    return scale.value(buckets[entry]);
  }

  /** Returns how many values are below {@code value}, taking each as its bucket's. */
  public long rank(BucketScale scale, double value) {
    if (Double.isNaN(value)) {
      throw new IllegalArgumentException("NaN has no rank");
    }
    long below = 0;
    for (int entry = 0; entry < size && scale.value(buckets[entry]) < value; entry++) {
      below += counts[entry];
    }
    return below;
  }

  public double mean(BucketScale scale) {
    requireValues();
    return sum(scale) / (double) total;
  }

  public double sum(BucketScale scale) {
    double sum = 0;
    for (int entry = 0; entry < size; entry++) {
      sum += scale.value(buckets[entry]) * (double) counts[entry];
    }
    return sum;
  }

  private void requireValues() {
    if (total == 0) {
      throw new IllegalStateException("there are no values, so there is no quantile or mean");
    }
  }
}
