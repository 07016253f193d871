package io.shmsketch.internal.window;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.agrona.BitUtil;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * The time that all users of an expiring structure agree on. Time is cut into equal
 * <em>slices</em>, which take turns in the <em>slots</em> of a ring, and one turn of the whole ring
 * is a <em>lap</em>. The <em>epoch</em> names the current slice, as its lap above an 8-bit slot. It
 * is a word of shared memory, which any writer advances from its own clock, and which never goes
 * back.
 *
 * <p>One wrong clock could therefore expire everybody's data and then hold time still. Two rules
 * prevent that. Both consult the system clock, which all processes of a machine share, and only
 * when a reading is far from the epoch, so most calls never do.
 *
 * <ul>
 *   <li>A reading more than a slice ahead of the system clock is refused.
 *   <li>If the epoch itself is more than a slice ahead of the system clock, that clock has stepped
 *       back, or the memory comes from a program without the first rule. A writer then raises the
 *       <em>shift</em>, a second shared word that is added to every reading, so that the present
 *       falls at the start of the epoch's slice. Time goes on from there.
 * </ul>
 *
 * <p>A caller's own clock may be behind by any amount, as in a replay. That never changes the
 * shift. Each of the two words changes by one CAS and only rises, so a killed writer leaves nothing
 * to repair and a stopped one fails its CAS. Queries move them too, so that CAS is atomic even for
 * a single writer.
 */
public class WindowClock {
  /** The shared words have a cache line to themselves. */
  public static final int BYTES = BitUtil.CACHE_LINE_LENGTH;

  private static final int SLOT_BITS = 8;

  final Memory memory;
  final int ring;
  private final long sliceMillis;
  private final long lapLimit;
  private final long epochOffset;
  private final long shiftOffset;
  private final EpochClock clock;
  private final EpochClock systemClock;

  /** A read-only handle cannot advance the shared epoch, so it keeps its own. Otherwise null. */
  private final @Nullable AtomicLong ownEpoch;

  private volatile @Nullable OwnShift ownShift;

  /** The shift that a read-only handle uses for as long as the shared words keep these values. */
  private record OwnShift(long sharedEpoch, long sharedShift, long millis) {}

  /**
   * Uses the {@link #BYTES} bytes at {@code base}, which start as zeros.
   *
   * @param clock the caller's clock
   * @param systemClock the clock against which the caller's is checked
   */
  public WindowClock(
      Memory memory,
      long base,
      int ring,
      long sliceMillis,
      EpochClock clock,
      EpochClock systemClock) {
    this(memory, base, ring, sliceMillis, clock, systemClock, Integer.SIZE);
  }

  /** A lap must fit a tag of {@code tagBits}, whose highest value stands for the lap before 0. */
  WindowClock(
      Memory memory,
      long base,
      int ring,
      long sliceMillis,
      EpochClock clock,
      EpochClock systemClock,
      int tagBits) {
    this.memory = memory;
    this.ring = ring;
    this.sliceMillis = sliceMillis;
    this.lapLimit = Math.min((1L << tagBits) - 1, Long.MAX_VALUE / 2 / (ring * sliceMillis));
    this.epochOffset = base;
    this.shiftOffset = base + Long.BYTES;
    this.clock = Objects.requireNonNull(clock);
    this.systemClock = systemClock;
    this.ownEpoch = memory.isReadOnly() ? new AtomicLong() : null;
  }

  /** Returns the number of slots. */
  public final int ring() {
    return ring;
  }

  public final long sliceMillis() {
    return sliceMillis;
  }

  /**
   * Returns the epoch, after advancing it to the clock.
   *
   * @throws IllegalStateException if the clock is refused; nothing has changed
   */
  public final long now() {
    return advanced(stored());
  }

  /** As {@link #now}, for an update that needs no order between this read and its next. */
  public final long nowUnordered() {
    return advanced(checked(memory.getPlain(epochOffset)));
  }

  /** Returns the shared epoch, without reading a clock. */
  public final long stored() {
    return checked(memory.getVolatile(epochOffset));
  }

  private long advanced(long stored) {
    AtomicLong own = ownEpoch;
    long epoch = own == null ? stored : Math.max(stored, own.get());
    long start = startOf(epoch) - memory.getPlain(shiftOffset);
    long reading = clock.time();
    // Cached clocks often lag a little, so the slice before the epoch's counts as near too.
    return reading < start + sliceMillis && reading >= start - sliceMillis
        ? epoch
        : reconcile(reading);
  }

  /** Applies both rules to a reading that is far from the epoch, and returns the epoch to use. */
  private long reconcile(long callersReading) {
    while (true) {
      // The system clock is read last. Otherwise a thread that paused after reading it would take
      // the progress of others for a step back.
      long own = ownEpoch == null ? 0 : ownEpoch.get();
      long shift = memory.getVolatile(shiftOffset);
      long epoch = stored();
      long system = Math.max(0, systemClock.time());
      long reading = clock == systemClock ? system : Math.max(0, callersReading);
      if (shift < 0 || shift > startOf(epoch)) {
        throw new SketchDamagedException("an impossible shift of the window's time");
      }
      if (reading > system + sliceMillis) {
        // Just after a step back, a cached clock still shows the old time, which does no harm.
        if (reading / sliceMillis == sliceOf(epoch)) {
          return epoch;
        }
        throw new IllegalStateException(refusal(reading, system));
      }
      if (ownEpoch != null) {
        if (isAhead(epoch, system + shift)) {
          return Math.max(epoch, epochAt(reading + ownShift(epoch, shift, system)));
        }
        // After a step back, writers know nothing of the own epoch, and it would hide their
        // updates.
        long kept = isAhead(own, system + shift) ? epoch : Math.max(own, epoch);
        long wanted = Math.max(kept, epochAt(reading + shift));
        if (wanted == own || ownEpoch.compareAndSet(own, wanted)) {
          return wanted;
        }
      } else if (isAhead(epoch, system + shift)) {
        memory.compareAndSetAtomically(shiftOffset, shift, startOf(epoch) - system);
      } else {
        long wanted = epochAt(reading + shift);
        if (wanted <= epoch || memory.compareAndSetAtomically(epochOffset, epoch, wanted)) {
          return Math.max(epoch, wanted);
        }
      }
    }
  }

  /**
   * Lets a read-only handle go on expiring data until a writer raises the shared shift. From then
   * on it must follow the writer's time, or it would miss that writer's updates.
   */
  private long ownShift(long epoch, long shift, long system) {
    OwnShift own = ownShift;
    if (own == null
        || own.sharedEpoch != epoch
        || own.sharedShift != shift
        || isAhead(epoch, system + own.millis)) {
      own = new OwnShift(epoch, shift, startOf(epoch) - system);
      ownShift = own;
    }
    return own.millis;
  }

  private boolean isAhead(long epoch, long time) {
    return startOf(epoch) > time + sliceMillis;
  }

  private static String refusal(long reading, long system) {
    return ("the clock reads %d, which is %d ms ahead of the system clock; it is wrong, or is not"
            + " milliseconds since 1970")
        .formatted(reading, reading - system);
  }

  /** Advances the epoch, and returns by how many milliseconds its start is ahead of the clock. */
  public final long millisAheadOfClock() {
    long start = startOf(now());
    return start - memory.getVolatile(shiftOffset) - Math.max(0, clock.time());
  }

  /** Returns whether the system clock has stepped back and no writer has yet raised the shift. */
  public final boolean awaitsWriter() {
    long shift = memory.getVolatile(shiftOffset);
    return isAhead(stored(), systemClock.time() + shift);
  }

  /** Returns whether words read plainly since {@link #now} gave this epoch may have been reused. */
  public final boolean movedFrom(long epoch) {
    VarHandle.acquireFence();
    return stored() > epoch;
  }

  /** Returns whether a whole lap has passed, so that what was written in an epoch is gone. */
  public final boolean hasExpired(long epoch) {
    return stored() >= epoch + (1 << SLOT_BITS);
  }

  /** Returns the first epoch in which nothing is left of what anybody can have written so far. */
  public final long epochWhenAllIsGone() {
    long latest = Math.max(0, systemClock.time() + sliceMillis + memory.getVolatile(shiftOffset));
    return Math.max(stored(), epochAt(latest)) + (1 << SLOT_BITS);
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

  /**
   * Returns a function from the slices of another clock to the epochs here that are now as old. It
   * never gives an epoch that has yet to come.
   */
  public final LongUnaryOperator epochsOfSameAge(WindowClock other) {
    while (true) {
      long theirs = other.now();
      long mine = sliceOf(now());
      // A slice that ended between the two readings would put every age out by one.
      if (other.now() == theirs) {
        return slice -> epochOf(Math.max(0, mine - Math.max(0, other.sliceOf(theirs) - slice)));
      }
    }
  }

  private long startOf(long epoch) {
    return sliceOf(epoch) * sliceMillis;
  }

  private long epochAt(long time) {
    return epochOf(time / sliceMillis);
  }

  private long checked(long epoch) {
    if (slotOf(epoch) >= ring || lapOf(epoch) >= lapLimit) {
      throw new SketchDamagedException("an impossible epoch");
    }
    return epoch;
  }
}
