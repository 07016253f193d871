package io.shmsketch.internal.kernel.countmin;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.window.Window;
import java.util.stream.LongStream;

/**
 * The Count-Min algorithm over a {@link Window}, whose cells are the counters of a {@link Grid}. An
 * add goes to the current generation, and a counter's value is its sum over all generations. A
 * counter that reaches {@link Window#MAX_CONTENT} in one generation has lost count, and reads as
 * {@link Long#MAX_VALUE}.
 *
 * @param farFromCache whether the counters are so many that even a single key should prefetch
 */
public record WindowedCounters(Window window, Grid grid, boolean farFromCache) {
  public WindowedCounters(Window window, Grid grid) {
    this(window, grid, Memory.dwarfsCache(grid.cells() * window.ring() * Long.BYTES));
  }

  public void add(long hash, long weight) {
    long epoch = window.nowUnordered();
    if (farFromCache) {
      prefetch(hash, Window.slotOf(epoch), Window.slotOf(epoch));
    }
    add(hash, weight, epoch);
  }

  /** As {@link #add(long, long)}, for a key of a group that has been prefetched. */
  public void addPrefetched(long hash, long weight) {
    add(hash, weight, window.nowUnordered());
  }

  private void add(long hash, long weight, long epoch) {
    long capped = Math.min(weight, Window.MAX_CONTENT);
    Window window = this.window; // fields would be read again after each atomic
    Grid grid = this.grid;
    while (true) {
      long rowHash = hash;
      for (int row = 0; row < grid.depth(); row++, rowHash = Grid.nextRow(rowHash)) {
        window.combine(grid.cell(row, rowHash), epoch, WindowedCounters::plus, capped);
      }
      if (!window.hasExpired(epoch)) {
        return;
      }
      epoch = window.now();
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
      long epoch = window.now();
      long least = Long.MAX_VALUE;
      long rowHash = hash;
      for (int row = 0; row < grid.depth(); row++, rowHash = Grid.nextRow(rowHash)) {
        least = Counts.lower(least, count(window, grid.cell(row, rowHash), epoch));
      }
      if (!window.movedFrom(epoch)) {
        return least;
      }
    }
  }

  /** Returns the counters of the first row, whose sum is the total of the window. */
  public LongStream firstRow() {
    long epoch = window.now();
    return LongStream.range(0, grid.width()).map(cell -> count(window, cell, epoch));
  }

  public void prefetchForAdds(HashGroup group) {
    prefetch(group, Window.slotOf(window.now()));
  }

  /** Loads both ends of each counter's ring, since a ring can span cache lines. */
  public void prefetchForEstimates(HashGroup group) {
    prefetch(group, 0);
    prefetch(group, window.ring() - 1);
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

  private static long count(Window window, long cell, long epoch) {
    long sum = 0;
    long carries = 0;
    for (int slot = 0; slot < window.ring(); slot++) {
      long count = window.content(cell, slot, epoch);
      sum += count;
      carries |= count + 1;
    }
    return carries > Window.MAX_CONTENT ? Long.MAX_VALUE : sum;
  }
}
