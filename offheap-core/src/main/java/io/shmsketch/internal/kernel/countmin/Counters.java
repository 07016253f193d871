package io.shmsketch.internal.kernel.countmin;

import io.shmsketch.internal.counting.CounterWords;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import java.util.Arrays;

/**
 * The Count-Min algorithm, on 64-bit counters that start at {@code base}. A key is added to one
 * counter in each row. Other keys can only raise those counters, so the least of them is an upper
 * bound on the key's count.
 *
 * <p>An add is one fetch-add per row, so it is wait-free. Three common refinements are left out on
 * purpose. Conservative update undercounts when writers race. Packing a key's counters into one
 * cache line makes the rows dependent, which breaks the error bound. A running total would be a
 * word that every writer contends for.
 */
public record Counters(Memory memory, long base, Grid grid) {

  public void add(long hash, long weight) {
    prefetchIfLarge(hash);
    addPrefetched(hash, weight);
  }

  /**
   * Prefetches a key's counters if the grid is so much larger than the cache that it pays. A single
   * writer's plain stores let the misses overlap without that.
   */
  private void prefetchIfLarge(long hash) {
    if (memory.seat() == null && Memory.dwarfsCache(grid.cells() * Long.BYTES)) {
      prefetch(hash);
    }
  }

  /** Loads a key's counters, so that the misses overlap. Atomics would take them one by one. */
  public void prefetch(long hash) {
    update(hash, 0, true);
  }

  /** As {@link #add}, for a key whose counters have been prefetched. */
  public void addPrefetched(long hash, long weight) {
    if (memory.seat() != null) {
      addAlone(hash, weight);
    } else {
      update(hash, weight, false);
    }
  }

  /** Reads plainly, so the caller refreshes first. */
  public long estimate(long hash) {
    return least(hash, false);
  }

  /** Reads after this thread's earlier atomics, so that of two racers at least one sees both. */
  public long estimateInOrder(long hash) {
    return least(hash, true);
  }

  // These three step from row to row, which is faster than asking for each offset. As one method
  // they would be too large for the compiler to inline, and an estimate would take 4 to 13% longer.

  private void update(long hash, long weight, boolean prefetchOnly) {
    Memory memory = this.memory; // in locals, since fields are read again after every atomic
    long width = grid.width();
    long end = base + grid.cells() * Long.BYTES;
    for (long row = base; row < end; row += width * Long.BYTES, hash = Grid.nextRow(hash)) {
      long offset = row + Hashes.reduce(hash, width) * Long.BYTES;
      if (prefetchOnly) {
        memory.prefetch(offset);
      } else {
        CounterWords.add(memory, offset, weight);
      }
    }
  }

  private void addAlone(long hash, long weight) {
    long width = grid.width();
    long end = base + grid.cells() * Long.BYTES;
    // With the first row outside the loop, the compiler keeps the hash in a register.
    CounterWords.addAlone(memory, base + Hashes.reduce(hash, width) * Long.BYTES, weight);
    for (long row = base + width * Long.BYTES; row < end; row += width * Long.BYTES) {
      hash = Grid.nextRow(hash);
      CounterWords.addAlone(memory, row + Hashes.reduce(hash, width) * Long.BYTES, weight);
    }
  }

  private long least(long hash, boolean inOrder) {
    long width = grid.width();
    long end = base + grid.cells() * Long.BYTES;
    long least = Long.MAX_VALUE;
    for (long row = base; row < end; row += width * Long.BYTES, hash = Grid.nextRow(hash)) {
      long offset = row + Hashes.reduce(hash, width) * Long.BYTES;
      least = Counts.lower(least, inOrder ? memory.getVolatile(offset) : memory.getPlain(offset));
    }
    return least;
  }

  public void prefetch(HashGroup group) {
    grid.prefetch(memory, base, Long.BYTES, group);
  }

  public void estimateGroup(KeyGroups group, long[] estimates) {
    int start = group.start();
    int size = group.size();
    Arrays.fill(estimates, start, start + size, Long.MAX_VALUE);
    for (int row = 0; row < grid.depth(); row++) {
      long[] counts = grid.gather(memory, base, Long.BYTES, group, row);
      for (int i = 0; i < size; i++) {
        estimates[start + i] = Counts.lower(estimates[start + i], counts[i]);
      }
    }
  }

  /** Every add reaches row 0, so its sum is exact. */
  public long total() {
    return CounterWords.sum(memory, base, grid.width());
  }

  public double fill() {
    return CounterWords.fill(memory, base, grid.width());
  }

  public void merge(Counters source) {
    CounterWords.addAll(memory, base, source.memory, source.base, grid.cells());
  }
}
