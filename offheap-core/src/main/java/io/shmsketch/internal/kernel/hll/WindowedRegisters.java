package io.shmsketch.internal.kernel.hll;

import io.shmsketch.internal.window.Lease;
import io.shmsketch.internal.window.PastSlices;
import io.shmsketch.internal.window.Window;
import java.lang.invoke.VarHandle;

/**
 * The HyperLogLog algorithm over a {@link Window}, whose cells hold four {@link Registers} each. An
 * add raises a register of the current generation, and a register's value is its greatest in any
 * generation.
 */
public final class WindowedRegisters {
  private static final int PER_CELL = Integer.BYTES;

  private WindowedRegisters() {}

  /** Returns the number of cells that the window needs. */
  public static long cells(int precision) {
    return (1L << precision) / PER_CELL;
  }

  /** Counts a key, given the window's current epoch. Returns whether that raised a register. */
  public static boolean add(Window window, int precision, long hash, long epoch) {
    int index = Registers.index(hash, precision);
    int rank = Registers.rank(hash, precision);
    int lane = index & (PER_CELL - 1);
    int cell = index >>> 2;
    // An add that writes nothing relies on another's write. If that came late, queries may not see
    // it yet, so this add too must look at the time afterwards.
    long content = window.contentIn(cell, epoch);
    if (Registers.get(content, lane) >= rank && window.wasCurrent(epoch, content)) {
      return false;
    }
    boolean raised =
        window.combine(cell, epoch, WindowedRegisters::max, Registers.only(lane, rank));
    VarHandle.acquireFence();
    return window.endWrite(epoch) ? raised : add(window, precision, hash, window.recorded());
  }

  /** Raises each register of each slice to the source's. */
  public static void merge(Window window, Window source) {
    window.merge(source, window.beginMerge(window.align(source)), WindowedRegisters::max);
  }

  /** Passes every register to a sink. If a map forgets the window meanwhile, the rest are empty. */
  public static void readInto(Window window, PastSlices past, int precision, RegisterSink sink) {
    long cell = 0;
    try {
      long epoch = window.forQuery();
      int stamp = window.stampOfPast(epoch);
      for (; cell < cells(precision); cell += 2) {
        long registers = union(window, cell, epoch, past.entries(stamp), stamp);
        // Only these cells are read again, so that the count ends however short a slice is.
        while (window.movedFrom(epoch)) {
          epoch = window.recorded();
          stamp = window.stampOfPast(epoch);
          registers = union(window, cell, epoch, past.entries(stamp), stamp);
        }
        sink.add(registers, 2 * PER_CELL);
      }
    } catch (Lease.Lost forgotten) {
      for (; cell < cells(precision); cell++) {
        sink.add(0, PER_CELL);
      }
    }
  }

  private static long max(long a, long b) {
    return Registers.max(a, b) & Window.MAX_CONTENT;
  }

  /** Returns the eight registers of a cell and the next. */
  private static long union(Window window, long cell, long epoch, long[] entries, int stamp) {
    long low = PastSlices.recall(entries, stamp, cell);
    long high = PastSlices.recall(entries, stamp, cell + 1);
    if (low != PastSlices.UNKNOWN && high != PastSlices.UNKNOWN) {
      long current =
          window.contentIn(cell, epoch) | window.contentIn(cell + 1, epoch) << Integer.SIZE;
      return Registers.max(low | high << Integer.SIZE, current);
    }
    // The current slice is remembered with the rest, which is harmless, since a register only
    // rises.
    long all = window.foldPair(cell, epoch, Registers::max);
    PastSlices.remember(entries, stamp, cell, all & Window.MAX_CONTENT);
    PastSlices.remember(entries, stamp, cell + 1, all >>> Integer.SIZE);
    return all;
  }
}
