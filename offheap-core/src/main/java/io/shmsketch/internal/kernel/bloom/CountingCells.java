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
    return onlyPairs != 0
        ? BlockShape.holdsAmongPairs(memory, base, onlyPairs, hash, NIBBLES)
        : shape.holds(memory, base, hash, NIBBLES);
  }

  public void add(long hash) {
    stepEach(hash, true);
  }

  /** Returns whether any counter went down. None does if the key is absent, or all are stuck. */
  public boolean remove(long hash) {
    return (onlyPairs != 0 || contains(hash)) && stepEach(hash, false);
  }

  /**
   * As {@link #add} if {@code up}, and otherwise as {@link #remove}, for the fastest shape. See
   * {@link BlockShape#holdsAmongPairs}.
   */
  public static boolean stepAmongPairs(
      Memory memory, long base, long pairs, long hash, boolean up) {
    long block = base + BlockShape.offsetAmong(pairs, hash);
    return stepShared(memory, block, cells(hash, 0, PAIR), cells(hash, 1, PAIR), up);
  }

  /** As {@link #stepAmongPairs}, for memory that has a single writer. */
  public static boolean stepAloneAmongPairs(
      Memory memory, long base, long pairs, long hash, boolean up) {
    long block = base + BlockShape.offsetAmong(pairs, hash);
    return stepAlone(memory, block, cells(hash, 0, PAIR), cells(hash, 1, PAIR), up);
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
    return memory.seat() != null
        ? stepAlone(memory, offset, firstCells, secondCells, up)
        : stepShared(memory, offset, firstCells, secondCells, up);
  }

  /** A single writer has no rival, so it needs no CAS and no order. */
  private static boolean stepAlone(
      Memory memory, long offset, long firstCells, long secondCells, boolean up) {
    long first = memory.getPlain(offset);
    long second = memory.getPlain(offset + Long.BYTES);
    if (!up && BlockShape.missing(first, second, firstCells, secondCells, NIBBLES) != 0) {
      return false;
    }
    long newFirst = step(first, firstCells, up);
    long newSecond = step(second, secondCells, up);
    memory.putAlone(offset, newFirst);
    memory.putAlone(offset + Long.BYTES, newSecond);
    return ((first ^ newFirst) | (second ^ newSecond)) != 0;
  }

  private static boolean stepShared(
      Memory memory, long offset, long firstCells, long secondCells, boolean up) {
    long first = memory.getToUpdate(offset); // both loads first: a load waits for a CAS before it
    long second = memory.getToUpdate(offset + Long.BYTES);
    if (!up && BlockShape.missing(first, second, firstCells, secondCells, NIBBLES) != 0) {
      return false;
    }
    // The second word's CAS comes after this one, and keeps later accesses from overtaking both.
    long stepped = step(first, firstCells, up);
    long changes =
        memory.weakCompareAndSetPlain(offset, first, stepped)
            ? first ^ stepped
            : stepWord(memory, offset, first, firstCells, up);
    return (changes | stepWord(memory, offset + Long.BYTES, second, secondCells, up)) != 0;
  }

  /** Returns the bits that changed. */
  private static long stepWord(Memory memory, long offset, long seen, long cells, boolean up) {
    while (true) {
      long stepped = step(seen, cells, up);
      if (memory.compareAndSetAtomically(offset, seen, stepped)) {
        return seen ^ stepped;
      }
      seen = memory.getOpaque(offset);
    }
  }

  private static long step(long word, long cells, boolean up) {
    return up ? Nibbles.increment(word, cells) : Nibbles.decrement(word, cells);
  }

  private static long cells(long hash, int word, int words) {
    return BlockShape.cells(hash, word, words, NIBBLES);
  }
}
