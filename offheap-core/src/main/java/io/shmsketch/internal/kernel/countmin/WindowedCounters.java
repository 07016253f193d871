package io.shmsketch.internal.kernel.countmin;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.window.PastSlices;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowClock.Move;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The Count-Min algorithm over a {@link Window}, whose cells are the counters of a {@link Grid}. An
 * add goes to the current generation, and a counter's value is its sum over all generations. A
 * counter that reaches {@link Window#MAX_CONTENT} in one generation has lost count, and reads as
 * {@link Long#MAX_VALUE}.
 *
 * @param farFromCache whether the counters are so many that even a single key should prefetch
 */
public record WindowedCounters(Window window, Grid grid, PastSlices past, boolean farFromCache) {
  private static final int HEALTH_SAMPLE = 1 << 16;

  public WindowedCounters(Window window, Grid grid, PastSlices past) {
    this(window, grid, past, Memory.dwarfsCache(grid.cells() * window.ring() * Long.BYTES));
  }

  public void add(long hash, long weight) {
    long epoch = window.forUpdateUnordered();
    prefetchIfLarge(hash, epoch);
    add(hash, weight, epoch);
  }

  /** Prefetches a key's counters of one generation, if there are so many that it pays. */
  private void prefetchIfLarge(long hash, long epoch) {
    if (farFromCache) {
      prefetch(hash, Window.slotOf(epoch), Window.slotOf(epoch));
    }
  }

  /**
   * As {@link #add(long, long)}, for a key of a group that has been through {@link #beginGroup}.
   */
  public void addPrefetched(long hash, long weight) {
    add(hash, weight, window.forUpdateInGroup());
  }

  /** Counts a key in an epoch, or in a later one if that has expired. Returns the epoch used. */
  public long add(long hash, long weight, long epoch) {
    long capped = Math.min(weight, Window.MAX_CONTENT);
    Window window = this.window; // fields would be read again after each atomic
    Grid grid = this.grid;
    while (true) {
      long rowHash = hash;
      for (int row = 0; row < grid.depth(); row++, rowHash = Grid.nextRow(rowHash)) {
        window.combine(grid.cell(row, rowHash), epoch, WindowedCounters::plus, capped);
      }
      if (window.endWrite(epoch)) {
        return epoch;
      }
      epoch = window.recorded();
    }
  }

  public long estimate(long hash) {
    if (farFromCache) {
      prefetch(hash, 0, window.ring() - 1);
    }
    return estimatePrefetched(hash);
  }

  /** Estimates without prefetching. Its volatile read of the epoch orders it after earlier adds. */
  public long estimatePrefetched(long hash) {
    Window window = this.window;
    Grid grid = this.grid;
    while (true) {
      long epoch = window.forQuery();
      int stamp = window.stampOfPast(epoch);
      long[] entries = past.entries(stamp);
      long least = Long.MAX_VALUE;
      long rowHash = hash;
      for (int row = 0; row != grid.depth(); row++, rowHash = Grid.nextRow(rowHash)) {
        least = Counts.lower(least, window.sum(grid.cell(row, rowHash), epoch, entries, stamp));
      }
      if (least >= Window.MAX_CONTENT) { // Only then can it be a counter that has lost count.
        least = estimateAt(hash, epoch);
      }
      if (!window.movedFrom(epoch)) {
        return least;
      }
    }
  }

  /**
   * Estimates, with plain reads, a key's count in all the generations that are live at an epoch.
   */
  private long estimateAt(long hash, long epoch) {
    long least = Long.MAX_VALUE;
    for (int row = 0; row < grid.depth(); row++, hash = Grid.nextRow(hash)) {
      least = Counts.lower(least, count(window, grid.cell(row, hash), epoch));
    }
    return least;
  }

  public void estimateGroup(KeyGroups group, long[] estimates) {
    // This loads both ends of each counter's ring, since a ring can span cache lines.
    prefetch(group, 0);
    prefetch(group, window.ring() - 1);
    for (int i = 0; i < group.size(); i++) {
      estimates[group.start() + i] = estimatePrefetched(group.hashes()[i]);
    }
  }

  /** Returns the counters of the first row at an epoch. Their sum is the total of the window. */
  public LongStream firstRow(long epoch) {
    return LongStream.range(0, grid.width()).map(cell -> count(window, cell, epoch));
  }

  /** Returns whether one of the first counters has lost count. That is all in a usual sketch. */
  public boolean seemsToHaveLostCount() {
    return firstRow(window.forQuery())
        .limit(HEALTH_SAMPLE)
        .anyMatch(count -> count == Long.MAX_VALUE);
  }

  public long total(long epoch) {
    long total = 0;
    for (long cell = 0; cell < grid.width(); cell++) {
      total = Counts.plus(total, count(window, cell, epoch));
    }
    return total;
  }

  /** Returns a cell's count in an epoch's own generation. */
  public long countInSlice(long cell, long epoch) {
    long count = window.contentIn(cell, epoch);
    return count == Window.MAX_CONTENT ? Long.MAX_VALUE : count;
  }

  /** Adds to a cell in an epoch's own generation. */
  public void addInSlice(long cell, long epoch, long weight) {
    window.combine(cell, epoch, WindowedCounters::plus, Math.min(weight, Window.MAX_CONTENT));
  }

  /** Adds each counter of each slice of the source. */
  public void merge(WindowedCounters source) {
    merge(source, window.beginMerge(window.align(source.window)));
  }

  /** As {@link #merge(WindowedCounters)}, for a merge that has begun. */
  public void merge(WindowedCounters source, List<Move> moves) {
    window.merge(source.window, moves, WindowedCounters::plus);
  }

  /** Advances the time for a whole group, so that its keys need not each read the clock. */
  public void beginGroup(HashGroup group) {
    prefetchForAdds(group, window.forUpdate());
  }

  public void prefetchForAdds(HashGroup group, long epoch) {
    prefetch(group, Window.slotOf(epoch));
  }

  private void prefetch(HashGroup group, int slot) {
    grid.prefetch(window.memory(), window.offset(0, slot), window.ring() * Long.BYTES, group);
  }

  /** A row takes so many instructions that the rows would otherwise miss the cache one by one. */
  private void prefetch(long hash, int firstSlot, int lastSlot) {
    for (int row = 0; row < grid.depth(); row++) {
      window.prefetch(grid.cellOf(hash, row), firstSlot, lastSlot);
    }
  }

  private static long plus(long count, long weight) {
    return Counts.lower(count + weight, Window.MAX_CONTENT);
  }

  /** Returns a cell's sum over the generations that are live at an epoch. */
  private static long count(Window window, long cell, long epoch) {
    long sum = window.sum(cell, epoch);
    for (int slot = 0; sum >= Window.MAX_CONTENT && slot < window.ring(); slot++) {
      if (window.content(cell, slot, epoch) == Window.MAX_CONTENT) {
        return Long.MAX_VALUE;
      }
    }
    return sum;
  }
}
