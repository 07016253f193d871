package io.shmsketch.internal.kernel.heavyhitters;

import static io.shmsketch.internal.kernel.heavyhitters.HitterShape.SLOTS_PER_SET;
import static io.shmsketch.internal.window.WindowClock.lapOf;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.counting.HeldKey;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.key.KeyHasher;
import java.util.Arrays;
import java.util.PriorityQueue;
import java.util.function.LongSupplier;
import org.agrona.BitUtil;

/** Answers the questions that take a pass over whole tables of {@link Hitters}, taken together. */
public final class HitterReader {
  /** The error bound holds for the keys of all lines but one in so many. */
  public static final int LINES_PER_MISS = 256;

  private final Hitters hitters;
  private final HitterShape shape;
  private final long[] epochs;
  private final boolean afterCrash;
  private final HeldSlots held = new HeldSlots();

  // The keys of one set in all the tables, each with the sums of its slots, and one of those slots.
  private final long[] hashes;
  private final long[] counts;
  private final long[] certain;
  private final int[] slots;

  /** One more than a key's number in the arrays above, by its hash, probed linearly. */
  private final char[] numbers;

  private int keys;

  /** The most that any of those keys has outside its slots, in each table. */
  private final long[] floors;

  /**
   * Reads the tables of some epochs.
   *
   * @param afterCrash whether a machine crash may have lost keys, and parts of their counts
   */
  public HitterReader(Hitters hitters, long[] epochs, boolean afterCrash) {
    this.hitters = hitters;
    this.shape = hitters.shape;
    this.epochs = epochs;
    this.afterCrash = afterCrash;
    this.floors = new long[epochs.length];
    int most = epochs.length * SLOTS_PER_SET;
    this.hashes = new long[most];
    this.counts = new long[most];
    this.certain = new long[most];
    this.slots = new int[most];
    this.numbers = new char[BitUtil.findNextPositivePowerOfTwo(4 * most)];
  }

  /**
   * Reports the {@code most} highest keys whose estimate is above a share of a total.
   *
   * @param claims whether to claim lower bounds, and a bound on the keys that are left out
   */
  public Ranking.Result rank(
      KeyHasher hasher, int most, double share, LongSupplier total, boolean claims) {
    long before = share == 0 ? 0 : total.getAsLong();
    Ranking ranking = new Ranking(most, (long) (share * (double) before));
    // A total that has lost count gives no true threshold.
    long floor = claims && before != Long.MAX_VALUE ? 0 : Long.MAX_VALUE;
    for (long set = 0; set < shape.sets(); set++) {
      readKeys(set);
      long light = 0;
      for (int table = 0; table < epochs.length; table++) {
        floors[table] =
            hitters.sets.floor(hitters.sets.setAt(set, epochs[table]), lapOf(epochs[table]));
        floors[table] = Counts.plus(floors[table], afterCrash ? floors[table] : 0);
        light = Counts.plus(light, floors[table]);
      }
      floor = Math.max(floor, light);
      for (int key = 0; key < keys; key++) {
        long upper = estimate(key, light, ranking.highestPassedOver());
        if (upper > ranking.highestPassedOver() && !offer(key, upper, ranking, hasher, claims)) {
          floor = Math.max(floor, upper);
        }
      }
    }
    return ranking.result(ranking.picked(), share == 0 ? total.getAsLong() : before, floor);
  }

  /**
   * Returns a key's estimate, or any bound on it that is at most {@code enough}. For most keys of a
   * large sketch the floors show that, and few of their lines or none are read.
   *
   * @param light the sum of the {@link #floors}
   */
  private long estimate(int key, long light, long enough) {
    long upper = counts[key];
    for (int table = 0; table < epochs.length && Counts.plus(upper, light) > enough; table++) {
      upper = Counts.plus(upper, hitters.outsideSlots(hashes[key], epochs[table], afterCrash));
      light -= light == Long.MAX_VALUE ? 0 : floors[table];
    }
    return Counts.plus(upper, light);
  }

  /** Offers a key to a ranking. Returns false if it has just lost its slot. */
  private boolean offer(int key, long upper, Ranking ranking, KeyHasher hasher, boolean claims) {
    long epoch = epochs[slots[key] / SLOTS_PER_SET];
    byte[] bytes = hitters.sets.key(hashes[key], slots[key] % SLOTS_PER_SET, epoch, hasher);
    if (bytes != null) {
      ranking.offer(new HeldKey(bytes, claims ? certain[key] : 0, upper));
    }
    return bytes != null;
  }

  private void readKeys(long set) {
    Arrays.fill(numbers, (char) 0);
    keys = 0;
    for (int table = 0; table < epochs.length; table++) {
      held.read(hitters.sets, set, epochs[table]);
      for (int i = 0; i < held.size; i++) {
        int key = numberOf(held.hashes[i], table * SLOTS_PER_SET + held.indices[i]);
        counts[key] = Counts.plus(counts[key], held.counts[i]);
        certain[key] = Counts.plus(certain[key], held.counts[i] - held.doubts[i]);
      }
    }
  }

  /** A key is known by its slot in the oldest table that has one, where nobody evicts it. */
  private int numberOf(long hash, int slot) {
    int mask = numbers.length - 1;
    int at = (int) (hash >>> Integer.SIZE) & mask;
    for (; numbers[at] != 0; at = (at + 1) & mask) {
      if (hashes[numbers[at] - 1] == hash) {
        return numbers[at] - 1;
      }
    }
    hashes[keys] = hash;
    slots[keys] = slot;
    counts[keys] = 0;
    certain[keys] = 0;
    numbers[at] = (char) ++keys;
    return keys - 1;
  }

  /**
   * Returns the error that the spec promises, unless too many lines have more. That takes bad luck
   * in a small sketch, a machine crash, or counts that came from an older layout.
   */
  public long errorBound(long promised) {
    PriorityQueue<Long> worst = new PriorityQueue<>();
    long allowed = shape.lines() / LINES_PER_MISS;
    long bound = promised;
    for (long line = 0; line < shape.lines(); line++) {
      long error = 0;
      for (long epoch : epochs) {
        error = Counts.plus(error, hitters.light.count(line, 0, epoch));
        error = Counts.plus(error, hitters.shift(line, epoch, afterCrash));
      }
      if (error > bound && worst.add(error) && worst.size() > allowed) {
        bound = worst.remove();
      }
    }
    return bound;
  }

  /** Returns the share of the slots that hold a key, in the fullest table. */
  public double fill() {
    long fullest = 0;
    for (long epoch : epochs) {
      long used = 0;
      for (long set = 0; set < shape.sets(); set++) {
        held.read(hitters.sets, set, epoch);
        used += held.size;
      }
      fullest = Math.max(fullest, used);
    }
    return (double) fullest / (double) (shape.sets() * SLOTS_PER_SET);
  }
}
