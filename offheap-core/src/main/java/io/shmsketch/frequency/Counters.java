package io.shmsketch.frequency;

import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.Hashes;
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
record Counters(Memory memory, long base, Grid grid) {

  void add(long hash, long weight) {
    if (Memory.dwarfsCache(grid.cells() * Long.BYTES)) {
      touch(hash);
    }
    addTouched(hash, weight);
  }

  /** Takes a key's cache misses together, where atomics would take them one by one. */
  void touch(long hash) {
    long width = grid.width();
    long end = base + grid.cells() * Long.BYTES;
    for (long row = base; row < end; row += width * Long.BYTES, hash = Grid.nextRow(hash)) {
      memory.prefetch(row + Hashes.reduce(hash, width) * Long.BYTES);
    }
  }

  void addTouched(long hash, long weight) {
    Memory memory = this.memory; // in locals, since fields are read again after every atomic
    long width = grid.width();
    long end = base + grid.cells() * Long.BYTES;
    for (long row = base; row < end; row += width * Long.BYTES, hash = Grid.nextRow(hash)) {
      CounterWords.add(memory, row + Hashes.reduce(hash, width) * Long.BYTES, weight);
    }
  }

  /** Reads plainly, so the caller refreshes first. */
  long estimate(long hash) {
    return least(hash, false);
  }

  /** Reads after this thread's earlier atomics, so that of two racers at least one sees both. */
  long estimateInOrder(long hash) {
    return least(hash, true);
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

  void prefetch(HashGroup group) {
    grid.prefetch(memory, base, Long.BYTES, group);
  }

  void estimateGroup(KeyGroups group, long[] estimates) {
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
  long total() {
    return CounterWords.sum(memory, base, grid.width());
  }

  double fill() {
    return CounterWords.fill(memory, base, grid.width());
  }

  void merge(Counters source) {
    CounterWords.addAll(memory, source.memory, base, grid.cells());
  }
}
