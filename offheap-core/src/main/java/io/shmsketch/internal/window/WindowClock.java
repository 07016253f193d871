package io.shmsketch.internal.window;

import io.shmsketch.Health;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.stream.LongStream;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * The {@link SharedClock} of a window, as one handle reads it. Time is cut into equal
 * <em>slices</em>, which take turns in the <em>slots</em> of a ring, and one turn of the whole ring
 * is a <em>lap</em>. A time is an <em>epoch</em>, which names a slice as its lap above an 8-bit
 * slot. Clocks may differ by one slice.
 */
public non-sealed class WindowClock extends SharedClock {
  private static final int SLOT_BITS = 8;

  /** What a whole lap adds to an epoch. */
  public static final long LAP = 1 << SLOT_BITS;

  /** The stamp of a query that can neither use nor leave {@link PastSlices}. */
  public static final int NO_STAMP = 0;

  /** The word after the shift counts the <em>amendments</em>: writes to slices that had ended. */
  private static final int AMENDMENTS = 2 * Long.BYTES;

  final int ring;
  private final long lapLimit;
  private final EpochClock clock;

  /**
   * Uses the {@link #BYTES} bytes at {@code base}, which start as zeros.
   *
   * @param clock the caller's clock
   * @param systemClock the clock against which the caller's is checked, or null on event time
   * @param tagBits the bits that a lap must fit. Their highest value stands for the lap before 0
   */
  WindowClock(
      Memory memory,
      long base,
      int ring,
      long sliceMillis,
      EpochClock clock,
      @Nullable EpochClock systemClock,
      int tagBits,
      @Nullable Lease lease) {
    super(memory, base, sliceMillis, sliceMillis, systemClock, lease);
    this.ring = ring;
    this.lapLimit = Math.min((1L << tagBits) - 1, Long.MAX_VALUE / 2 / (ring * sliceMillis));
    this.clock = clock;
  }

  /** Returns the number of slots. */
  public final int ring() {
    return ring;
  }

  public final long forUpdate() {
    return forUpdate(clock);
  }

  /** As {@link #forUpdate()}, for an update that needs no order between this read and its next. */
  public final long forUpdateUnordered() {
    return forUpdate(clock, lease == null ? checked(memory.getPlain(timeOffset)) : recorded());
  }

  /**
   * Returns the epoch for one of a group of updates that began with {@link #forUpdate()}. In a map
   * the key may have moved since, to a window that has yet to be given the time.
   */
  public final long forUpdateInGroup() {
    return lease == null ? recorded() : forUpdate();
  }

  public final long forQuery() {
    return forQuery(clock);
  }

  /** Returns the first millisecond of an epoch. */
  public final long millisOf(long epoch) {
    return startOf(epoch);
  }

  public final Health health() {
    return health(clock);
  }

  @Override
  final Health.Status statusWhenAheadBy(long millis) {
    return millis > ring * tickMillis ? Health.Status.FAILING : Health.Status.WARNING;
  }

  /** Returns whether words read plainly since this epoch was given out may have been reused. */
  public final boolean movedFrom(long epoch) {
    VarHandle.acquireFence();
    return recorded() > epoch;
  }

  /** Returns whether a whole lap has passed, so that what was written in an epoch is gone. */
  public final boolean hasExpired(long epoch) {
    return recorded() >= epoch + LAP;
  }

  /**
   * Ends a write to an epoch's slice. Returns false if that has expired, and so the caller must
   * write again.
   */
  public final boolean endWrite(long epoch) {
    if (recorded() == epoch) {
      return true;
    }
    endAmendment();
    return !hasExpired(epoch);
  }

  /** Ends writes to slices that may have ended, so that no query trusts what it remembers. */
  public final void endAmendment() {
    memory.getAndAdd(timeOffset + AMENDMENTS, 1);
  }

  /**
   * Returns a value that stays the same for as long as the slices before an epoch's do. A query
   * whose clock is ahead gets {@link #NO_STAMP}, since writers still use one of those slices.
   */
  public final int stampOfPast(long epoch) {
    if (memory.getVolatile(timeOffset) != epoch) {
      return NO_STAMP;
    }
    long amendments = memory.getVolatile(timeOffset + AMENDMENTS);
    return (int) (sliceOf(epoch) + 1 + ((amendments * Hashes.GOLDEN) >>> Integer.SIZE));
  }

  /** Returns the epochs of the slices that are live at an epoch, oldest first. */
  public final long[] liveEpochs(long epoch) {
    return LongStream.rangeClosed(Math.max(0, oldestSlice(epoch)), sliceOf(epoch))
        .map(this::epochOf)
        .toArray();
  }

  public static int slotOf(long epoch) {
    return (int) epoch & ((1 << SLOT_BITS) - 1);
  }

  public static long lapOf(long epoch) {
    return epoch >>> SLOT_BITS;
  }

  /**
   * Returns the epoch whose slice a slot holds at another. Slots after that one's own are from the
   * lap before, so in lap 0 they get a negative result.
   */
  public static long epochIn(int slot, long epoch) {
    return lapIn(slot, epoch) << SLOT_BITS | slot;
  }

  static long lapIn(int slot, long epoch) {
    return lapOf(epoch) + ((slotOf(epoch) - slot) >> 31);
  }

  /** Returns the number of slices before an epoch's. */
  public final long sliceOf(long epoch) {
    return lapOf(epoch) * ring + slotOf(epoch);
  }

  /** Returns the number of the oldest slice that is live at an epoch. It may be negative. */
  public final long oldestSlice(long epoch) {
    return sliceOf(epoch) - ring + 1;
  }

  private long epochOf(long slice) {
    return checked((slice / ring) << SLOT_BITS | slice % ring);
  }

  /** A slice of a merge's source, and the one here that takes what it holds. Both are epochs. */
  public record Move(long from, long to) {}

  /** Plans the merge of another window of the same slices into this one, and writes nothing. */
  public final Alignment align(WindowClock source) {
    return align(clock, source, source.clock);
  }

  /** Advances the time for a merge, and returns its moves. */
  public final List<Move> beginMerge(Alignment plan) {
    return moves(plan, forMerge(clock, plan));
  }

  /**
   * Returns where each live slice of a merge's source goes, oldest first, if this window is at an
   * epoch. A slice that has expired here is left out, and one that is yet to come goes to that
   * epoch.
   */
  public final List<Move> moves(Alignment plan, long epoch) {
    long offset = -Math.floorDiv(-plan.offsetMillis(), tickMillis); // Nothing may expire early.
    return LongStream.of(liveEpochs(plan.sourceTime()))
        .filter(from -> sliceOf(from) + offset >= oldestSlice(epoch))
        .mapToObj(
            from -> new Move(from, Math.min(epoch, epochOf(Math.max(0, sliceOf(from) + offset)))))
        .toList();
  }

  @Override
  final long startOf(long epoch) {
    return sliceOf(epoch) * tickMillis;
  }

  @Override
  final long timeAt(long millis) {
    return epochOf(millis / tickMillis);
  }

  @Override
  final long checked(long epoch) {
    if (slotOf(epoch) >= ring || lapOf(epoch) >= lapLimit) {
      throw new SketchDamagedException("an impossible epoch");
    }
    return epoch;
  }
}
