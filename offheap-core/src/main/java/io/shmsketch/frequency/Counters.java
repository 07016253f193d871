package io.shmsketch.frequency;

import io.shmsketch.internal.Hashes;
import io.shmsketch.internal.KeyGroups;
import io.shmsketch.internal.Memory;
import java.util.stream.LongStream;

/**
 * The Count-Min algorithm, on 64-bit counters that start at {@code base}.
 *
 * <p>An add is one fetch-add per row, so it is wait-free. Conservative update is left out, since it
 * undercounts under races; so is packing a key's counters into one cache line, which breaks the
 * bound; and so is a running total, which every writer would contend for.
 */
record Counters(Memory memory, long base, Grid grid) {
  /** 2^32 adds of this weight would have to be in flight at once for a counter to wrap. */
  private static final long MAX_FETCH_ADD = 1L << 31;

  void add(long hash, long weight) {
    Memory memory = this.memory; // in locals, since fields are read again after every atomic
    long width = grid.width();
    long end = base + grid.cells() * Long.BYTES;
    for (long row = base; row < end; row += width * Long.BYTES, hash = Grid.nextRow(hash)) {
      addAt(memory, row + Hashes.reduce(hash, width) * Long.BYTES, weight);
    }
  }

  /** As {@link #add}, for a key that was not prefetched: atomics take their misses one by one. */
  void addCold(long hash, long weight) {
    if (!Memory.fitsCache(grid.cells() * Long.BYTES)) {
      long rowHash = hash;
      for (int row = 0; row < grid.depth(); row++, rowHash = Grid.nextRow(rowHash)) {
        memory.getOpaque(offset(row, rowHash));
      }
    }
    add(hash, weight);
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
    long least = Long.MAX_VALUE;
    for (int row = 0; row < grid.depth(); row++, hash = Grid.nextRow(hash)) {
      long offset = offset(row, hash);
      long count = inOrder ? memory.getVolatile(offset) : memory.getPlain(offset);
      least = Counts.min(least, Counts.clamp(count));
    }
    return least;
  }

  void prefetch(KeyGroups group) {
    grid.prefetch(memory, base, Long.BYTES, group);
  }

  void estimateGroup(KeyGroups group, long[] estimates) {
    prefetch(group);
    long[] hashes = group.hashes();
    for (int i = 0; i < group.size(); i++) {
      estimates[group.start() + i] = estimate(hashes[i]);
    }
  }

  /** Every add reaches row 0, so its sum is exact. */
  long total() {
    return sum(memory, base, grid.width());
  }

  double fill() {
    return fill(memory, base, grid.width());
  }

  void merge(Counters source) {
    addAll(memory, source.memory, base, grid.cells());
  }

  private long offset(int row, long hash) {
    return base + grid.cell(row, hash) * Long.BYTES;
  }

  static void addAt(Memory memory, long offset, long weight) {
    // Looking first, and ignoring the fetch-add's result, lets the processor run on without it.
    if (weight > MAX_FETCH_ADD || memory.getPlain(offset) < 0) {
      addSaturating(memory, offset, weight);
    } else {
      memory.getAndAdd(offset, weight);
    }
  }

  private static void addSaturating(Memory memory, long offset, long weight) {
    long seen;
    do {
      seen = memory.getVolatile(offset);
    } while (!memory.compareAndSet(offset, seen, Counts.plus(Counts.clamp(seen), weight)));
  }

  static long read(Memory memory, long offset) {
    return Counts.clamp(memory.getPlain(offset));
  }

  static long sum(Memory memory, long from, long cells) {
    memory.requireOpen();
    long sum = 0;
    for (long cell = 0; cell < cells; cell++) {
      sum = Counts.plus(sum, read(memory, from + cell * Long.BYTES));
    }
    return sum;
  }

  static double fill(Memory memory, long from, long cells) {
    long used =
        LongStream.range(0, cells).filter(i -> read(memory, from + i * Long.BYTES) != 0).count();
    return (double) used / (double) cells;
  }

  static void addAll(Memory target, Memory source, long from, long cells) {
    source.requireOpen();
    for (long offset = from; offset < from + cells * Long.BYTES; offset += Long.BYTES) {
      long weight = read(source, offset);
      if (weight != 0) {
        addAt(target, offset, weight);
      }
    }
  }
}
