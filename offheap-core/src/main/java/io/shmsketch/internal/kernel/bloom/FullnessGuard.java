package io.shmsketch.internal.kernel.bloom;

import io.shmsketch.SketchFullException;
import io.shmsketch.internal.key.Hashes;
import java.util.Locale;
import java.util.function.LongPredicate;

/**
 * Refuses adds to a Bloom filter that has lost its accuracy. Such a filter would otherwise go on
 * taking keys and call more and more new ones repeats.
 *
 * <p>There is no count of keys to consult, so now and then an add takes a <em>look</em>: it works
 * out the false-positive rate from the cells themselves, which reflect the adds of all processes.
 * The low bits of a key's hash decide which adds do so, and the others only test those bits.
 *
 * <p>A look starts with a few blocks, and goes on to a larger sample only while the rate seems too
 * high, so within the capacity it is cheap. Stopping early by bad luck only leaves the matter to
 * the next look. The verdict "full" always rests on {@link Occupancy#SAMPLE} blocks, or on the
 * whole of a smaller filter, so luck cannot refuse a key.
 *
 * <p>A guard belongs to one handle. Its first add always looks, and its looks then thin out
 * gradually, so that a handle that adds only a few keys notices too. Threads share the fields
 * without synchronization: a lost write only moves a look.
 */
public final class FullnessGuard {
  /** The epoch of a filter that can lose keys at any moment, so that no verdict lasts. */
  public static final long ANY_MOMENT = -1;

  /** Measures a filter. */
  @FunctionalInterface
  public interface Gauge {
    /**
     * Returns the false-positive rate of up to {@code maxBlocks} blocks from {@code first}, at an
     * epoch if the filter has a window. Allocates nothing.
     *
     * @param enough a rate below which an upper bound will do
     */
    double rate(long epoch, long first, long maxBlocks, double enough);

    /** Returns the message of a refused add, given the guard's capacity and rate. */
    default String whenFull(long capacity, double fpp) {
      return message("is full: its false-positive rate has reached", capacity, fpp);
    }
  }

  /** A guard that never refuses. */
  public static final FullnessGuard NONE = new FullnessGuard();

  // The mean number of adds between two looks is a power of two, kept as its exponent.
  private static final int MIN_REPEAT_INTERVAL_BITS = 10;
  private static final int MAX_INTERVAL_BITS = 11;
  private static final int LOOKS_PER_DOUBLING = 4;

  private static final int FIRST_BLOCKS = 4;
  private static final int SCREENING_BLOCKS = 64;

  private final Gauge gauge;
  private final LongPredicate holds;
  private final long blocks;
  private final long capacity;
  private final double fpp;
  private final double limit;

  /** The rate of a small sample from which a look goes on to a larger one. */
  private final double suspicious;

  private final int newKeyIntervalBits;

  /** While the filter seems roomy, the interval may double this many times more. */
  private final int roomyBits;

  // An add looks if its hash has no bit of a mask. New keys are what fills a small filter between
  // two looks, so they have a mask of their own, and repeats stay as fast as in a large filter.
  private long anyKeyMask;
  private long newKeyMask;
  private long looks;

  /** Sets the interval for new keys. It rises with each look that finds room. */
  private int calm;

  /** Whether the next look must be sure: it is the first, or the last one found the filter full. */
  private boolean inDoubt = true;

  private long fullInEpoch = ANY_MOMENT;

  /** Guards the filter that {@code gauge} measures, and whose query is {@code holds}. */
  public FullnessGuard(
      Gauge gauge, LongPredicate holds, BlockShape shape, long capacity, double fpp) {
    this.gauge = gauge;
    this.holds = holds;
    this.blocks = shape.blocksPerPartition();
    this.capacity = capacity;
    this.fpp = fpp;
    this.limit = limit(fpp);
    // In a tiny filter each key matters and blocks differ widely, so a faint sign must be followed.
    this.suspicious = blocks <= SCREENING_BLOCKS ? limit / 16 : limit;
    // Roughly so many new keys take the rate from the one asked for to the limit.
    double margin = capacity * (1 - limit) * Math.min(0.25, Math.log(limit / fpp) / -Math.log(fpp));
    this.newKeyIntervalBits =
        Math.max(0, Math.min(MAX_INTERVAL_BITS, Math.getExponent(margin / 16)));
    // A small sample of several partitions tends to read too low to be relied on.
    this.roomyBits = shape.partitions() == 1 ? 2 : 0;
  }

  private FullnessGuard() {
    this(
        (epoch, first, maxBlocks, enough) -> 0,
        hash -> false,
        new BlockShape(BlockShape.PAIR, 1, 1),
        1,
        0.5);
    anyKeyMask = -1;
    newKeyMask = -1;
  }

  /**
   * Returns the rate at which a filter is full. That is twice the rate asked for, but at most
   * halfway from it to 1, so that every filter can reach it.
   */
  public static double limit(double fpp) {
    return Math.min(2 * fpp, (1 + fpp) / 2);
  }

  /**
   * Refuses an add if the filter is full. For most keys this only tests a few bits of the hash.
   *
   * @param epoch a value that stays the same for as long as the filter cannot lose keys, or {@link
   *     #ANY_MOMENT}
   */
  public void beforeAdd(long hash, long epoch) {
    if ((hash & newKeyMask) == 0) {
      requireRoom(hash, epoch);
    }
  }

  /** Refuses a merge whose result, which {@code union} measures, would be full. */
  public void beforeMerge(Gauge union) {
    if (this != NONE) {
      if (isSurelyFull(union, ANY_MOMENT)) {
        throw new SketchFullException(
            message(
                "has no room for the merge: its false-positive rate would reach", capacity, fpp));
      }
      lookAtNextAdd();
    }
  }

  /** Takes a look if one is due, and decides when to take the next. */
  private void requireRoom(long hash, long epoch) {
    if (this == NONE || ((hash & anyKeyMask) != 0 && holds.test(hash))) {
      return;
    }
    double glimpse = sample(hash, epoch, FIRST_BLOCKS);
    if ((epoch != ANY_MOMENT && epoch == fullInEpoch)
        || ((inDoubt || seemsFull(glimpse, hash, epoch)) && isSurelyFull(gauge, epoch))) {
      fullInEpoch = epoch;
      lookAtNextAdd();
      throw new SketchFullException(gauge.whenFull(capacity, fpp));
    }
    scheduleNextLook(glimpse < suspicious / 2);
  }

  private void scheduleNextLook(boolean seemedRoomy) {
    inDoubt = false;
    looks++;
    // A crowded sample undoes the extra doublings, and then shortens the interval up to fourfold.
    int usual = newKeyIntervalBits * LOOKS_PER_DOUBLING;
    int shortest = Math.max(0, usual - 2 * LOOKS_PER_DOUBLING);
    calm =
        seemedRoomy
            ? Math.min(calm + 1, usual + roomyBits * LOOKS_PER_DOUBLING)
            : calm < shortest ? calm + 1 : Math.max(shortest, Math.min(calm, usual) - 1);
    int newKeyBits = calm / LOOKS_PER_DOUBLING;
    long anyKeyBits = Math.min(looks / LOOKS_PER_DOUBLING, MIN_REPEAT_INTERVAL_BITS);
    anyKeyMask = (1L << Math.max(anyKeyBits, newKeyBits)) - 1;
    newKeyMask = (1L << newKeyBits) - 1;
  }

  private void lookAtNextAdd() {
    inDoubt = true;
    looks = 0;
    calm = 0;
    anyKeyMask = 0;
    newKeyMask = 0;
  }

  private boolean seemsFull(double glimpse, long hash, long epoch) {
    double rate = glimpse;
    long most = Math.min(blocks, Occupancy.SAMPLE);
    for (long run = 4 * FIRST_BLOCKS; 2 * run <= most && rate >= suspicious; run *= 4) {
      rate = sample(hash, epoch, run);
    }
    return rate >= suspicious;
  }

  /** Each look samples other blocks, so that a crowded spot does not slow one key for ever. */
  private double sample(long hash, long epoch, long run) {
    long first = Hashes.reduce(Hashes.derive(hash + looks, 1), Math.max(1, blocks - run + 1));
    return gauge.rate(epoch, first, run, suspicious / 2);
  }

  /**
   * Reads fixed blocks, so that all handles agree. A few suffice if the filter is far from full.
   */
  private boolean isSurelyFull(Gauge filter, long epoch) {
    return (blocks <= SCREENING_BLOCKS
            || filter.rate(epoch, 0, SCREENING_BLOCKS, limit / 16) >= limit / 16)
        && filter.rate(epoch, 0, Occupancy.SAMPLE, limit) >= limit;
  }

  private static String message(String problem, long capacity, double fpp) {
    return String.format(
        Locale.ROOT,
        "the filter %s %.3g, and %s was asked for with %d keys; rebuild it with a larger"
            + " capacity, or use a growing filter",
        problem,
        limit(fpp),
        fpp,
        capacity);
  }
}
