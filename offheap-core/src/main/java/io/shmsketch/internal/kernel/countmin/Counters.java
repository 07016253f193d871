package io.shmsketch.internal.kernel.countmin;

import io.shmsketch.internal.counting.CounterWords;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import java.util.Arrays;

/**
 * The Count-Min algorithm, on 64-bit counters that start at {@code base}.
 *
 * <p>An add is one fetch-add per row, so it is wait-free. Conservative update is left out, since it
 * undercounts under races; so is packing a key's counters into one cache line, which breaks the
 * bound; and so is a running total, which every writer would contend for.
 */
public record Counters(Memory memory, long base, Grid grid) {

  public void add(long hash, long weight) {
    prefetch(hash);
    addPrefetched(hash, weight);
  }

  /**
   * Loads a key's counters if the grid is far larger than the cache. The misses then overlap, where
   * atomics would take them one by one.
   */
  public void prefetch(long hash) {
    if (Memory.dwarfsCache(grid.cells() * Long.BYTES)) {
      for (int row = 0; row < grid.depth(); row++) {
        memory.prefetch(offset(hash, row));
      }
    }
  }

  /** As {@link #add}, for a key whose counters have been prefetched. */
  public void addPrefetched(long hash, long weight) {
    for (int row = 0; row < grid.depth(); row++) {
      CounterWords.add(memory, offset(hash, row), weight);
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

  private long least(long hash, boolean inOrder) {
    long least = Long.MAX_VALUE;
    for (int row = 0; row < grid.depth(); row++) {
      long offset = offset(hash, row);
      least = Counts.lower(least, inOrder ? memory.getVolatile(offset) : memory.getPlain(offset));
    }
    return least;
  }

  /** Returns where a key's counter in one row is. */
  public long offset(long hash, int row) {
    return base + grid.cellOf(hash, row) * Long.BYTES;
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
