package io.shmsketch.internal.kernel.range;

import io.shmsketch.internal.counting.CounterWords;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.countmin.Counters;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.scratch.ScratchPool;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Counts integers in the levels of a {@link RangeShape}. Each level drops more of a value's low
 * bits, so any range is a few nodes of each level, as in a segment tree. The coarsest level is
 * always exact, which makes the total and the full range exact too.
 */
public final class RangeCounts {
  /** Room for a hash of each level, of which there are fewer than 64. */
  private static final ScratchPool<HashGroup> HASHES = new ScratchPool<>(HashGroup::new);

  private final Memory memory;
  private final RangeShape shape;
  private final KeyHasher hasher;
  private final long minValue;
  private final int step;
  private final int hashedLevels;
  private final boolean prefetches;
  private final Counters[] levels; // an exact level uses only the base

  public RangeCounts(Memory memory, long base, RangeShape shape, KeyHasher hasher) {
    this.memory = memory;
    this.shape = shape;
    this.hasher = hasher;
    this.minValue = shape.minValue();
    this.step = shape.step();
    this.prefetches = Memory.dwarfsCache(shape.bytes());
    this.levels = new Counters[shape.levels()];
    Arrays.setAll(levels, level -> new Counters(memory, base + shape.offset(level), shape.grid()));
    this.hashedLevels =
        (int) IntStream.range(0, levels.length).filter(l -> !shape.isExact(l)).count();
  }

  public long minValue() {
    return minValue;
  }

  public long maxValue() {
    return ~minValue;
  }

  /** Counts a value that fits. The coarsest level goes first, so that the total caps any count. */
  public void add(long value, long weight) {
    long position = value - minValue;
    if (prefetches) {
      addPrefetching(position, weight);
      return;
    }
    addToExactLevels(position, weight);
    for (int level = hashedLevels - 1; level >= 0; level--) {
      levels[level].addPrefetched(hasher.hash(position >>> (level * step)), weight);
    }
  }

  /** Loads the counters of all hashed levels first, so that their cache misses overlap. */
  private void addPrefetching(long position, long weight) {
    try (HashGroup room = HASHES.borrow()) {
      long[] hashes = room.hashes();
      for (int level = 0; level < hashedLevels; level++) {
        hashes[level] = hasher.hash(position >>> (level * step));
        levels[level].prefetch(hashes[level]);
      }
      addToExactLevels(position, weight);
      for (int level = hashedLevels - 1; level >= 0; level--) {
        levels[level].addPrefetched(hashes[level], weight);
      }
    }
  }

  private void addToExactLevels(long position, long weight) {
    for (int level = levels.length - 1; level >= hashedLevels; level--) {
      CounterWords.add(memory, exactOffset(level, position >>> (level * step)), weight);
    }
  }

  /** Estimates the weight of the values from {@code first} to {@code last}, both included. */
  public long countInclusive(long first, long last) {
    memory.requireOpen();
    if (first > last || first > maxValue() || last < minValue) {
      return 0;
    }
    long sum = sum(Math.max(first, minValue) - minValue, Math.min(last, maxValue()) - minValue);
    return first == last ? sum : Math.min(sum, total());
  }

  /** Returns the least value whose estimated rank, itself included, reaches {@code wanted}. */
  public long valueAtRank(long wanted) {
    long low = minValue;
    long high = maxValue();
    while (low < high) {
      long middle = low + ((high - low) >>> 1);
      if (sum(0, middle - minValue) >= wanted) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  public long total() {
    int top = levels.length - 1;
    return CounterWords.sum(memory, levels[top].base(), shape.cells(top));
  }

  /** Returns the share of the finest level's counters that are not zero. */
  public double fill() {
    return CounterWords.fill(memory, levels[0].base(), shape.cells(0));
  }

  public void merge(RangeCounts source) {
    CounterWords.addAll(
        memory,
        levels[0].base(),
        source.memory,
        source.levels[0].base(),
        shape.bytes() / Long.BYTES);
  }

  /** Sums the positions from {@code low} to {@code high}, which are unsigned and both included. */
  private long sum(long low, long high) {
    long siblings = (1L << step) - 1;
    long sum = 0;
    for (int level = 0; ; level++, low >>>= step, high >>>= step) {
      boolean top = level == levels.length - 1;
      while (top || (low & siblings) != 0) {
        sum = Counts.plus(sum, node(level, low));
        if (low++ == high) {
          return sum;
        }
      }
      while ((high & siblings) != siblings) {
        sum = Counts.plus(sum, node(level, high));
        if (high-- == low) {
          return sum;
        }
      }
    }
  }

  private long node(int level, long node) {
    return level < hashedLevels
        ? levels[level].estimate(hasher.hash(node))
        : CounterWords.read(memory, exactOffset(level, node));
  }

  private long exactOffset(int level, long node) {
    return levels[level].base() + node * Long.BYTES;
  }
}
