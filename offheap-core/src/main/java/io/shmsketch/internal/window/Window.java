package io.shmsketch.internal.window;

import io.shmsketch.Health;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongBinaryOperator;
import org.agrona.concurrent.EpochClock;

/**
 * Time for every sliding-window structure. The epoch is the current slice of time since 1970, as a
 * lap of the ring above an 8-bit slot in it. Any caller advances it from its clock, and never
 * backwards.
 *
 * <p>Nobody clears anything. Each word carries its lap above 32 bits of content, and readers take a
 * word of another lap as zero. A writer that meets one checks that its own epoch is still live, and
 * then CASes in its lap with only its own contribution. Laps only rise, so a late CAS fails;
 * checking the epoch and then clearing the word would wipe live data.
 */
public final class Window {
  public static final long MAX_CONTENT = 0xFFFF_FFFFL;

  private static final int SLOT_BITS = 8;

  private final Memory memory;
  private final EpochClock clock;
  private final int ring;
  private final long sliceMillis;
  private final long epochOffset;

  /** What a read-only handle has seen, so that for it, too, expired data never comes back. */
  private final AtomicLong latestSeen = new AtomicLong();

  public Window(Memory memory, WindowLayout layout, EpochClock clock) {
    this.memory = memory;
    this.clock = Objects.requireNonNull(clock);
    this.ring = layout.ring();
    this.sliceMillis = layout.sliceMillis();
    this.epochOffset = layout.epochOffset();
  }

  public int ring() {
    return ring;
  }

  /** Returns the epoch, after advancing it to the clock. */
  public long now() {
    return advanced(stored());
  }

  /** As {@link #now}, for an update that needs no order between this read and its next. */
  public long nowUnordered() {
    return advanced(checked(memory.getPlain(epochOffset)));
  }

  private long advanced(long epoch) {
    long time = clock.time();
    return time < (sliceOf(epoch) + 1) * sliceMillis && !memory.isReadOnly()
        ? epoch
        : advance(time);
  }

  public long stored() {
    return checked(memory.getVolatile(epochOffset));
  }

  private long checked(long epoch) {
    if (slotOf(epoch) >= ring || lapOf(epoch) >= MAX_CONTENT) {
      throw new SketchDamagedException("an impossible epoch");
    }
    return epoch;
  }

  private long advance(long time) {
    long slice = Math.max(0, time) / sliceMillis;
    if (slice / ring >= MAX_CONTENT) {
      throw new IllegalStateException(
          "the clock reads " + time + ", which is not milliseconds since 1970");
    }
    long wanted = (slice / ring) << SLOT_BITS | slice % ring;
    if (memory.isReadOnly()) {
      long epoch = Math.max(wanted, stored());
      long seen = latestSeen.get();
      return seen >= epoch ? seen : latestSeen.accumulateAndGet(epoch, Math::max);
    }
    long epoch = stored();
    while (epoch < wanted && !memory.compareAndSet(epochOffset, epoch, wanted)) {
      epoch = stored();
    }
    return Math.max(epoch, wanted);
  }

  /** Returns whether words read plainly since {@link #now} gave this epoch may have been reused. */
  public boolean movedFrom(long epoch) {
    VarHandle.acquireFence();
    return stored() > epoch;
  }

  /**
   * Returns whether a whole ring has passed, so that what was written in an epoch no longer counts.
   */
  public boolean hasExpired(long epoch) {
    return stored() >= epoch + (1 << SLOT_BITS);
  }

  public static int slotOf(long epoch) {
    return (int) epoch & ((1 << SLOT_BITS) - 1);
  }

  /** Returns, a bit per slot, the generations after one epoch and before another, that are live. */
  public long slotsBetween(long earlier, long later) {
    long slots = 0;
    for (long slice = Math.max(sliceOf(earlier), sliceOf(later) - ring) + 1;
        slice < sliceOf(later);
        slice++) {
      slots |= 1L << (slice % ring);
    }
    return slots;
  }

  /** Returns a bit for each slot. */
  public long allSlots() {
    return -1L >>> -ring;
  }

  /** Reads, plainly, a cell's content in the generation that a slot holds at an epoch. */
  public long content(long cell, int slot, long epoch) {
    return contentOf(memory.getPlain(offset(cell, slot)), lapIn(slot, epoch));
  }

  /**
   * Returns those of the slots, given a bit each, in which a cell's {@link #content} has all the
   * bits.
   */
  public long holding(long slots, long cell, long bits, long epoch) {
    long first = offset(cell, 0);
    long holding = 0;
    for (long rest = slots; rest != 0; rest &= rest - 1) {
      int slot = Long.numberOfTrailingZeros(rest);
      long word = memory.getPlain(first + slot * 8L);
      if ((word & (~MAX_CONTENT | bits)) == (lapIn(slot, epoch) << Integer.SIZE | bits)) {
        holding |= 1L << slot;
      }
    }
    return holding;
  }

  /** Starts the cache misses of a cell's ring. */
  public void touch(long cell) {
    memory.prefetch(offset(cell, 0));
    memory.prefetch(offset(cell, ring / 2));
    memory.prefetch(offset(cell, ring - 1));
  }

  /** Starts the cache miss of a cell in an epoch's generation. */
  public void touch(long cell, long epoch) {
    memory.prefetch(offset(cell, slotOf(epoch)));
  }

  /** Slots after an epoch's own are from the lap before. */
  private static long lapIn(int slot, long epoch) {
    return lapOf(epoch) + ((slotOf(epoch) - slot) >> 31);
  }

  /**
   * Combines an operand into a cell in an epoch's generation. Returns whether that changed it. If
   * the epoch {@link #hasExpired} it may write nothing, and the caller starts again.
   */
  public boolean combine(long cell, long epoch, LongBinaryOperator operator, long operand) {
    long offset = offset(cell, slotOf(epoch));
    long lap = lapOf(epoch);
    while (true) {
      long seen = memory.getPlain(offset);
      if (seen >>> Integer.SIZE != lap && movedFrom(epoch) && hasExpired(epoch)) {
        return true;
      }
      long content = contentOf(seen, lap);
      long combined = operator.applyAsLong(content, operand);
      if (combined == content) {
        return false;
      }
      if (memory.compareAndSet(offset, seen, lap << Integer.SIZE | combined)) {
        return true;
      }
    }
  }

  /**
   * Reports an epoch that is ahead of the clock, which stops the window until the clock catches up.
   */
  public Health health() {
    long ahead = sliceOf(stored()) * sliceMillis - clock.time();
    if (ahead <= sliceMillis) {
      return Health.OK;
    }
    return new Health(
        ahead > ring * sliceMillis ? Health.Status.FAILING : Health.Status.WARNING,
        "its window is %d ms ahead of the clock, and nothing expires until the clock gets there; correct the clock, or delete the sketch and create it again"
            .formatted(ahead));
  }

  /** Branch-free, since a word's lap is as unpredictable as its content. */
  private static long contentOf(long word, long lap) {
    long otherLap = (word >>> Integer.SIZE) ^ (lap & MAX_CONTENT);
    return word & MAX_CONTENT & ((otherLap - 1) >> 63);
  }

  private long offset(long cell, int slot) {
    return Header.BYTES + (cell * ring + slot) * Long.BYTES;
  }

  private long sliceOf(long epoch) {
    return lapOf(epoch) * ring + slotOf(epoch);
  }

  private static long lapOf(long epoch) {
    return epoch >>> SLOT_BITS;
  }
}
