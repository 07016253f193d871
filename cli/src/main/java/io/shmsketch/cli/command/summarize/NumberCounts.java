package io.shmsketch.cli.command.summarize;

import io.shmsketch.cli.text.Bytes;
import io.shmsketch.cli.text.Decimal;
import java.math.BigDecimal;
import java.util.Arrays;

/**
 * Counts numbers in a bounded number of buckets that are as fine as they can be. It takes no lock.
 * The library's quantile sketches fix their relative error beforehand, and so would put all of a
 * day's timestamps into one bucket.
 *
 * <p>A number's bucket is its {@linkplain Decimal decade} and its digits, cut off at some number of
 * bits after the leading one. Only buckets that are used take space. At first no bit is cut. When
 * there are too many buckets, just enough bits go for neighbours to merge. So numbers that lie
 * close together keep a fine resolution, whatever their size, and an outlier costs only one bucket.
 */
final class NumberCounts {
  /** Nineteen digits are sure to tell numbers apart to so many bits, but not to more. */
  private static final int SURE_BITS = 58;

  /** So many buckets stay in the cache. There are more only if the wanted bits need them. */
  private static final int USUAL_BUCKETS = 1 << 12;

  /** These give a relative error under 0.2%. */
  private static final int WANTED_BITS = 9;

  private static final int DECADE_BITS = 12;
  private static final long DECADE_MASK = (1 << DECADE_BITS) - 1;

  private final long seed;
  private final Decimal min = new Decimal();
  private final Decimal max = new Decimal();
  private int maxBuckets;
  private int limit;
  private int bits = Long.SIZE;

  /** Pairs of words, probed linearly: a bucket's digits, and its count above its decade, or 0. */
  private long[] slots = new long[16];

  private int size;

  @SuppressWarnings("UnusedVariable") // Without a use, the early loads would be dropped.
  private long touched;

  NumberCounts(long seed, int maxBuckets) {
    this.seed = seed;
    allow(maxBuckets);
  }

  /** Raises the most buckets that there may be, if it is lower. */
  void allow(int buckets) {
    maxBuckets = Math.max(maxBuckets, buckets);
    limit = Math.max(limit, Math.min(USUAL_BUCKETS, maxBuckets));
  }

  /** From now on the counts get no coarser than they are, or than what is added to them. */
  void liftLimit() {
    limit = Integer.MAX_VALUE;
  }

  /** Reads the table into the cache, if that is quicker than the misses of so many adds. */
  void expect(int adds) {
    for (int slot = 0; slots.length < 64L * adds && slot < slots.length; slot += 8) {
      touched += slots[slot];
    }
  }

  void add(Decimal number, long count) {
    widen(number, number);
    add(number.decade(), number.digits(), count);
  }

  void addAll(NumberCounts other) {
    widen(other.min, other.max);
    if (other.bits < bits || other.slots.length > slots.length) {
      bits = Math.min(bits, other.bits);
      // The other's buckets come in the order of their hashes, and would pile up in a smaller
      // table.
      rebuild(Math.max(slots.length, other.slots.length));
    }
    addSlots(other.slots);
  }

  private void widen(Decimal low, Decimal high) {
    if (size == 0 || low.isLessThan(min)) {
      min.set(low);
    }
    if (size == 0 || max.isLessThan(high)) {
      max.set(high);
    }
  }

  BigDecimal min() {
    return min.value();
  }

  BigDecimal max() {
    return max.value();
  }

  /** Returns N, such that any two numbers in a bucket differ by less than one part in N. */
  long resolution() {
    return 1L << Math.min(bits, SURE_BITS);
  }

  private void add(int decade, long digits, long count) {
    long bucket = digits & ~cutBits(digits);
    int slot = slotOf(decade, bucket);
    if (slots[slot + 1] != 0) {
      slots[slot + 1] += count << DECADE_BITS;
      return;
    }
    slots[slot] = bucket;
    slots[slot + 1] = (count << DECADE_BITS) | (decade & DECADE_MASK);
    if (++size >= limit) {
      coarsen();
    }
    if (4 * size > slots.length) { // Whoever adds one number mostly adds many.
      rebuild(
          Math.max(2 * slots.length, Integer.highestOneBit(8 * Math.min(limit, maxBuckets) - 1)));
    }
  }

  /** Returns the mask of the bits that do not count toward a bucket. */
  private long cutBits(long digits) {
    return (1L << Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(digits) - bits)) - 1;
  }

  private int slotOf(int decade, long bucket) {
    int slot = (2 * (int) (Bytes.hash(seed + decade, bucket) >>> 40)) & (slots.length - 1);
    while (slots[slot + 1] != 0 && (slots[slot] != bucket || decadeIn(slots[slot + 1]) != decade)) {
      slot = (slot + 2) & (slots.length - 1);
    }
    return slot;
  }

  private static int decadeIn(long word) {
    return (int) (word << -DECADE_BITS >> -DECADE_BITS);
  }

  private void rebuild(int length) {
    long[] used = new long[2 * size + 2];
    for (int slot = 0, at = 0; slot < slots.length; slot += 2) {
      used[at] = slots[slot];
      used[at + 1] = slots[slot + 1];
      at += 2 * Long.signum(slots[slot + 1] >>> 1); // A branch would often be mispredicted.
    }
    slots = length == slots.length ? slots : new long[length];
    Arrays.fill(slots, 0);
    size = 0;
    addSlots(used);
  }

  private void addSlots(long[] source) {
    for (int slot = 0; slot < source.length; slot += 2) {
      if (source[slot + 1] != 0) {
        add(decadeIn(source[slot + 1]), source[slot], source[slot + 1] >>> DECADE_BITS);
      }
    }
  }

  /** Keeps as many bits as leave a quarter of the buckets free. */
  private void coarsen() {
    Sorted sorted = new Sorted();
    int[] neighboursPartedBy = new int[Long.SIZE + 1];
    for (int i = 1; i < size; i++) {
      long digits = sorted.digits[i];
      int shared =
          Long.numberOfLeadingZeros(digits ^ sorted.digits[i - 1])
              - Long.numberOfLeadingZeros(digits);
      neighboursPartedBy[sorted.decades[i] == sorted.decades[i - 1] ? Math.max(0, shared) : 0]++;
    }
    int before = bits;
    int buckets = 1 + neighboursPartedBy[0];
    for (bits = 0; bits < before; bits++) {
      int finer = buckets + neighboursPartedBy[bits + 1];
      if (finer > (bits < WANTED_BITS ? maxBuckets : limit) / 4 * 3) {
        break;
      }
      buckets = finer;
    }
    if (buckets > limit / 4 * 3) { // This may pass the maximum, since decades never merge.
      limit *= 2;
    }
    rebuild(slots.length);
  }

  /** Returns the buckets, each as the number in it that has the fewest digits. */
  Spread spread() {
    Sorted sorted = new Sorted();
    long[] counts = new long[size];
    for (int i = 0; i < size; i++) {
      counts[i] = slots[slotOf(sorted.decades[i], sorted.digits[i]) + 1] >>> DECADE_BITS;
    }
    return new Spread(
        counts,
        i -> Decimal.value(sorted.decades[i], roundest(sorted.digits[i])).max(min()).min(max()));
  }

  private long roundest(long bucket) {
    // The last bucket of a decade reaches past its last number, which has 19 nines.
    long nines = Long.parseUnsignedLong("9".repeat(19));
    long last = bucket | cutBits(bucket);
    last = Long.compareUnsigned(last, nines) > 0 ? nines : last;
    for (long unit = 1_000_000_000_000_000_000L; ; unit /= 10) {
      long round = last - Long.remainderUnsigned(last, unit);
      if (Long.compareUnsigned(round, bucket) >= 0) {
        return round;
      }
    }
  }

  /** The buckets in the order of their numbers. */
  private final class Sorted {
    final int[] decades = new int[size];
    final long[] digits = new long[size];

    /** Deals the buckets out by decade, and then sorts each decade. */
    Sorted() {
      int lowest = min.decade();
      int[] next = new int[max.decade() - lowest + 2];
      for (int slot = 1; slot < slots.length; slot += 2) {
        if (slots[slot] != 0) {
          next[decadeIn(slots[slot]) - lowest + 1]++;
        }
      }
      for (int i = 1; i < next.length; i++) {
        next[i] += next[i - 1];
      }
      for (int slot = 1; slot < slots.length; slot += 2) {
        if (slots[slot] != 0) {
          int decade = decadeIn(slots[slot]);
          int index = next[decade - lowest]++;
          decades[index] = decade;
          digits[index] = slots[slot - 1] ^ orderMask(decade);
        }
      }
      for (int i = 0, from = 0; from < size; from = next[i++]) {
        RadixSort.unsigned(digits, from, next[i]);
      }
      for (int i = 0; i < size; i++) {
        digits[i] ^= orderMask(decades[i]);
      }
    }

    /** Makes digits sort in reverse if their number is negative. */
    private static long orderMask(int decade) {
      return decade < 0 ? -1 : 0;
    }
  }
}
