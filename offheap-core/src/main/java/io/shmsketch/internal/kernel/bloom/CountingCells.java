package io.shmsketch.internal.kernel.bloom;

import static io.shmsketch.internal.kernel.bloom.BlockShape.NIBBLES;
import static io.shmsketch.internal.kernel.bloom.BlockShape.PAIR;

import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;

/**
 * The counting Bloom filter algorithm, on the blocks of a {@link BlockShape} that start at {@code
 * base}. Each cell is one of a word's {@link Nibbles}. An add steps a key's counters up, and a
 * remove steps them down.
 *
 * <p>Each word changes by one CAS, since a fetch-add would carry from a full counter into the next.
 * If a key picks the same counter twice it counts once, for add and remove alike. Reads are plain,
 * so callers call {@link Memory#refresh} first.
 *
 * @param onlyPairs see {@link BlockShape#onlyPairs}
 */
public record CountingCells(Memory memory, long base, BlockShape shape, long onlyPairs)
    implements OccupiedCells, FullnessGuard.Gauge {
  public CountingCells(Memory memory, long base, BlockShape shape) {
    this(memory, base, shape, shape.onlyPairs());
  }

  public boolean contains(long hash) {
    return shape.holds(memory, base, onlyPairs, hash, NIBBLES);
  }

  public void add(long hash) {
    if (onlyPairs != 0) {
      addAmongPairs(memory, base, onlyPairs, hash);
    } else {
      stepEach(hash, true);
    }
  }

  /** As {@link #add}, for the fastest shape. See {@link BloomBits#addAmongPairs}. */
  public static void addAmongPairs(Memory memory, long base, long pairs, long hash) {
    stepAmongPairs(memory, base, pairs, hash, true);
  }

  /** Returns whether any counter went down. None does if the key is absent, or all are stuck. */
  public boolean remove(long hash) {
    if (onlyPairs != 0) {
      return stepAmongPairs(memory, base, onlyPairs, hash, false);
    }
    return contains(hash) && stepEach(hash, false);
  }

  public void prefetch(KeyGroups group) {
    shape.prefetch(memory, base, 1, group, shape.partitions());
  }

  /** Returns the least of a key's counters. */
  public int count(long keyHash) {
    int least = Nibbles.MAX;
    for (int partition = 0; partition < shape.partitions(); partition++) {
      long hash = BlockShape.hashIn(partition, keyHash);
      long block = base + shape.offset(partition, hash, shape.words());
      for (int word = 0; word < shape.words(); word++) {
        long counters = cells(hash, word, shape.words());
        least = Math.min(least, Nibbles.least(memory.getPlain(block + word * 8L), counters));
      }
    }
    return least;
  }

  public void merge(CountingCells source) {
    for (long offset = base; offset < base + shape.bytes(); offset += Long.BYTES) {
      long counts = source.memory.getOpaque(source.base + offset - base);
      long seen = memory.getOpaque(offset);
      while (counts != 0 && !memory.compareAndSet(offset, seen, Nibbles.sum(seen, counts))) {
        seen = memory.getOpaque(offset);
      }
    }
  }

  /** Measures up to {@code maxBlocks} blocks of each partition. */
  public Occupancy occupancy(long maxBlocks) {
    memory.requireOpen();
    return Occupancy.measure(shape, Nibbles.COUNT, this, 0, 0, maxBlocks, rate(0, 0, maxBlocks, 0));
  }

  @Override
  public double rate(long epoch, long first, long maxBlocks, double enough) {
    return Occupancy.rate(shape, Nibbles.COUNT, this, epoch, 0, first, maxBlocks);
  }

  @Override
  public long occupied(long word, long epoch, long slots) {
    return BlockShape.occupied(memory.getPlain(base + word * Long.BYTES), NIBBLES);
  }

  /** Returns a gauge of what a merge with {@code source} would give. */
  public FullnessGuard.Gauge mergedWith(CountingCells source) {
    return Occupancy.ofUnion(shape, Nibbles.COUNT, this, source);
  }

  private static boolean stepAmongPairs(
      Memory memory, long base, long pairs, long hash, boolean up) {
    long block = base + BlockShape.offsetAmong(pairs, hash);
    return stepPair(memory, block, cells(hash, 0, PAIR), cells(hash, 1, PAIR), up);
  }

  private boolean stepEach(long keyHash, boolean up) {
    boolean changed = false;
    int words = shape.words();
    for (int partition = 0; partition < shape.partitions(); partition++) {
      long hash = BlockShape.hashIn(partition, keyHash);
      long block = base + shape.offset(partition, hash, words);
      for (int word = 0; word < words; word += PAIR) {
        changed |=
            stepPair(
                memory,
                block + word * 8L,
                cells(hash, word, words),
                cells(hash, word + 1, words),
                up);
      }
    }
    return changed;
  }

  /**
   * Steps the counters of two adjacent words. Returns whether any changed. A step down changes none
   * if one is zero.
   */
  private static boolean stepPair(
      Memory memory, long offset, long firstCells, long secondCells, boolean up) {
    long first = memory.getPlain(offset); // both loads first: a load waits for a CAS before it
    long second = memory.getPlain(offset + Long.BYTES);
    if (!up
        && ((firstCells & ~Nibbles.nonZero(first)) | (secondCells & ~Nibbles.nonZero(second)))
            != 0) {
      return false;
    }
    long changes = stepWord(memory, offset, first, firstCells, up);
    return (changes | stepWord(memory, offset + Long.BYTES, second, secondCells, up)) != 0;
  }

  /** Returns the bits that changed. */
  private static long stepWord(Memory memory, long offset, long seen, long cells, boolean up) {
    while (true) {
      long stepped = up ? Nibbles.increment(seen, cells) : Nibbles.decrement(seen, cells);
      if (memory.compareAndSet(offset, seen, stepped)) {
        return seen ^ stepped;
      }
      seen = memory.getOpaque(offset);
    }
  }

  private static long cells(long hash, int word, int words) {
    return BlockShape.cells(hash, word, words, NIBBLES);
  }
}
