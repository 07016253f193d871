package io.shmsketch.internal.window;

import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.function.LongBinaryOperator;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * An array of <em>cells</em> that forget. Each cell has a word for every slot of the ring (see
 * {@link WindowClock}), and the words of one slot, which hold the updates of one slice of time, are
 * a <em>generation</em>. A structure writes to the current generation and combines all of them when
 * it reads.
 *
 * <p>Nobody clears an old generation, since a process that stopped while clearing would later wipe
 * live data. Instead each word carries its lap as a <em>tag</em> above its content, and readers
 * take a word of another lap as zero. A writer that meets such a word checks that its own epoch is
 * still live, and then CASes in its lap with only its own contribution. Laps only rise, so a late
 * CAS fails.
 */
public final class Window extends WindowClock {
  /** The greatest content below a tag of the usual 32 bits. */
  public static final long MAX_CONTENT = 0xFFFF_FFFFL;

  private final long base;
  private final long cells;
  private final int contentBits;

  /**
   * Uses the layout's bytes from {@code base}, which is the start of a cache line.
   *
   * @param tagBits 32, or as few as {@link WindowLayout#fewestTagBits} to leave more for content
   */
  public Window(
      Memory memory,
      long base,
      WindowLayout layout,
      EpochClock clock,
      boolean onEventTime,
      int tagBits,
      @Nullable Lease lease) {
    super(
        memory,
        base + layout.clockOffset(),
        layout.ring(),
        layout.sliceMillis(),
        clock,
        systemClockUnless(onEventTime),
        tagBits,
        lease);
    this.base = base;
    this.cells = layout.cells();
    this.contentBits = Long.SIZE - tagBits;
  }

  /** Returns a window on memory that nobody else can see yet, for filling it. It has no clock. */
  public static Window unseen(Memory memory, long base, WindowLayout layout) {
    return new Window(memory, base, layout, SharedClock.NONE, true, Integer.SIZE, null);
  }

  public Memory memory() {
    return memory;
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
    return contentOf(
        memory.getPlain(offset(cell, slot)), lapIn(slot, epoch) << contentBits, contentBits);
  }

  /** Reads, plainly, a cell's content in an epoch's own generation. */
  public long contentIn(long cell, long epoch) {
    return contentOf(
        memory.getPlain(offset(cell, slotOf(epoch))), lapOf(epoch) << contentBits, contentBits);
  }

  /**
   * Returns whether an epoch was still the recorded one when a content was read. The address
   * depends on the content, whose top bit is 0, and that keeps the two reads in order. A fence
   * would also hold up the caller's next call, and add a quarter to the shortest.
   */
  public boolean wasCurrent(long epoch, long content) {
    return memory.getPlain(timeOffset + (content >>> 63) * Long.BYTES) == epoch;
  }

  /**
   * Returns, a bit per slot, the words in which a cell has all of {@code firstBits} and the next
   * cell has all of {@code secondBits}. It does not look at the tags, so they may have expired.
   */
  public long slotsWithBits(long cell, long firstBits, long secondBits) {
    long first = offset(cell, 0);
    long second = first + ring * 8L;
    memory.use(memory.load(first));
    long slots = 0;
    for (int slot = ring; slot != 0; ) {
      long at = --slot * 8L;
      long missing =
          (firstBits & ~memory.getPlain(first + at)) | (secondBits & ~memory.getPlain(second + at));
      slots = slots << 1 | (missing - 1) >>> 63;
    }
    return slots;
  }

  /** Returns the sum of a cell's contents in all generations, which must have tags of 32 bits. */
  public long sum(long cell, long epoch) {
    return sumOfPast(cell, epoch) + contentIn(cell, epoch);
  }

  /** As {@link #sum(long, long)}, with the help of some {@link PastSlices#entries}. */
  public long sum(long cell, long epoch, long[] entries, int stamp) {
    long past = PastSlices.recall(entries, stamp, cell);
    if (past == PastSlices.UNKNOWN) {
      past = sumOfPast(cell, epoch);
      PastSlices.remember(entries, stamp, cell, past);
    }
    return past + contentIn(cell, epoch);
  }

  private long sumOfPast(long cell, long epoch) {
    long tag = lapOf(epoch) << Integer.SIZE;
    long first = offset(cell, 0);
    long current = first + slotOf(epoch) * 8L;
    return sum(first, current, tag)
        + sum(current + Long.BYTES, first + ring * 8L, tag - (1L << Integer.SIZE));
  }

  /** With {@code <} the compiler would unroll this loop, which a few words do not repay. */
  private long sum(long from, long to, long tag) {
    long sum = 0;
    for (long at = from; at != to; at += Long.BYTES) {
      sum += contentOf(memory.getPlain(at), tag, Integer.SIZE);
    }
    return sum;
  }

  /**
   * Combines a cell's contents in all generations, and those of the next cell above them. The tags
   * must have 32 bits.
   */
  public long foldPair(long cell, long epoch, LongBinaryOperator operator) {
    long tag = lapOf(epoch) << Integer.SIZE;
    long first = offset(cell, 0);
    long older = first + (slotOf(epoch) + 1) * 8L;
    long next = ring * 8L;
    long result = 0;
    for (long at = first; at != first + next; at += Long.BYTES) {
      if (at == older) {
        tag -= 1L << Integer.SIZE;
      }
      long low = contentOf(memory.getPlain(at), tag, Integer.SIZE);
      long high = contentOf(memory.getPlain(at + next), tag, Integer.SIZE);
      result = operator.applyAsLong(result, low | high << Integer.SIZE);
    }
    return result;
  }

  /** Returns the first cell from {@code cell} on that has ever been written, or else the end. */
  public long nextWritten(long cell, long end) {
    long at = memory.nextNonZero(offset(cell, 0), offset(end, 0));
    return (at - base) / Long.BYTES / ring;
  }

  /** Starts the cache misses of a cell's words in a range of slots. */
  public void prefetch(long cell, int firstSlot, int lastSlot) {
    memory.prefetch(offset(cell, firstSlot));
    if (lastSlot != firstSlot) {
      memory.prefetch(offset(cell, (firstSlot + lastSlot + 1) >>> 1));
      memory.prefetch(offset(cell, lastSlot));
    }
  }

  /**
   * Combines an operand into a cell in an epoch's generation. Returns whether that changed it. If
   * the epoch {@link #hasExpired} it may write nothing. The caller goes on to {@link #endWrite}.
   */
  public boolean combine(long cell, long epoch, LongBinaryOperator operator, long operand) {
    long offset = offset(cell, slotOf(epoch));
    long tag = lapOf(epoch) << contentBits;
    while (true) {
      long seen = memory.getPlain(offset);
      if ((seen ^ tag) >>> contentBits != 0 && movedFrom(epoch) && hasExpired(epoch)) {
        return true;
      }
      long content = contentOf(seen, tag, contentBits);
      long combined = operator.applyAsLong(content, operand);
      if (combined == content) {
        return false;
      }
      if (memory.compareAndSet(offset, seen, tag | combined)) {
        return true;
      }
    }
  }

  /** Fills zeros that nobody else can see yet with a copy, in a layout of as many cells or more. */
  public void copyTo(Memory target, long targetBase, WindowLayout layout) {
    target.putWords(targetBase, memory, base, cells * ring * Long.BYTES);
    VarHandle.acquireFence();
    copyTimeTo(target, targetBase, layout);
  }

  /** As {@link #copyTo(Memory, long, WindowLayout)}, for the time alone. */
  public void copyTimeTo(Memory target, long targetBase, WindowLayout layout) {
    copyTo(target, targetBase + layout.clockOffset());
  }

  /** Combines every cell of a merge's source into this window. */
  public void merge(Window source, List<Move> moves, LongBinaryOperator operator) {
    for (long cell = 0; cell < cells; cell++) {
      for (int i = 0; i < moves.size(); i++) {

        long content = source.contentIn(cell, moves.get(i).from());
        if (content != 0) {
          combine(cell, moves.get(i).to(), operator, content);
        }
      }
    }
    endAmendment();
  }

  /**
   * Returns the first epoch in which nothing is left of what has been written. It reads every word,
   * since a machine crash can keep a word and lose the time that was recorded for it.
   */
  public long epochWhenAllIsGone() {
    long latest = recorded();
    for (long cell = 0; cell < cells; cell++) {
      for (int slot = 0; slot < ring; slot++) {
        long word = memory.getPlain(offset(cell, slot));
        latest = Math.max(latest, word == 0 ? 0 : (word >>> contentBits) * LAP + slot);
      }
    }
    return latest + LAP;
  }

  /** Branch-free, since a word's lap is as unpredictable as its content. */
  private static long contentOf(long word, long tag, int contentBits) {
    long untagged = word ^ tag;
    return untagged & (((untagged >>> contentBits) - 1) >> 63);
  }

  /** Returns where a cell's word for a slot is. */
  public long offset(long cell, int slot) {
    return base + (cell * ring + slot) * Long.BYTES;
  }
}
