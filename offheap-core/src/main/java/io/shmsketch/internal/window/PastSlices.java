package io.shmsketch.internal.window;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * What a handle's queries remember of the slices that have ended. A query must combine a cell's
 * words of every live slice, but nearly all writes go to the current one. So the first query of a
 * cell in each slice keeps what it made of the others here, and later ones read only this and the
 * current word. It is on the heap, because a query may not write to the sketch.
 *
 * <p>An entry is 32 bits of content under the {@linkplain WindowClock#stampOfPast stamp} that the
 * query read before it read the cell. It counts only for a query with the same stamp. Threads
 * replace each other's entries without order, which at worst makes one of them read a cell again.
 * The model is window-past.pml.
 */
public final class PastSlices {
  /** What {@link #recall} returns for a cell that has to be read. */
  public static final long UNKNOWN = -1;

  /** Entries for so many cells take 2 MB. Queries of a larger window seldom meet the same cell. */
  private static final int MAX_CELLS = 1 << 18;

  private static final VarHandle ENTRY = MethodHandles.arrayElementVarHandle(long[].class);
  private static final long[] NO_ENTRIES = {};

  /** Remembers nothing. */
  public static final PastSlices NONE = new PastSlices(0);

  private final int cells;

  /** Made by the first query, so that a handle which only writes has none. */
  private long @Nullable [] entries;

  private PastSlices(int cells) {
    this.cells = cells;
  }

  public static PastSlices of(WindowLayout layout) {
    return layout.cells() <= MAX_CELLS ? new PastSlices((int) layout.cells()) : NONE;
  }

  /** Returns the entries for a query to use. There are none if it has no stamp. */
  public long[] entries(int stamp) {
    if (stamp == WindowClock.NO_STAMP) {
      return NO_ENTRIES;
    }
    long[] known = entries;
    if (known == null) {
      known = cells == 0 ? NO_ENTRIES : new long[cells];
      entries = known;
    }
    return known;
  }

  /** Returns what was remembered of a cell under a stamp, or else {@link #UNKNOWN}. */
  public static long recall(long[] entries, int stamp, long cell) {
    if (cell >= entries.length) {
      return UNKNOWN;
    }
    long entry = (long) ENTRY.get(entries, (int) cell);
    return (int) (entry >>> Integer.SIZE) == stamp ? entry & Window.MAX_CONTENT : UNKNOWN;
  }

  /** Remembers a cell's content, unless it is too large for an entry. */
  public static void remember(long[] entries, int stamp, long cell, long content) {
    if (cell < entries.length && content <= Window.MAX_CONTENT) {
      ENTRY.setOpaque(entries, (int) cell, (long) stamp << Integer.SIZE | content);
    }
  }
}
