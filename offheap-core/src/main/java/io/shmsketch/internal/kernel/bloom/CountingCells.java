package io.shmsketch.internal.kernel.bloom;

import static io.shmsketch.internal.kernel.bloom.BlockShape.NIBBLES;
import static io.shmsketch.internal.kernel.bloom.BlockShape.PAIR;

import io.shmsketch.internal.memory.Memory;

/**
 * The counting Bloom filter algorithm, on the blocks of a body.
 *
 * <p>Each word changes by one CAS, since a fetch-add would carry into the next counter. Two draws
 * that pick the same counter count once, for add and remove alike. Reads are plain, so callers
 * refresh first.
 *
 * @param onlyPairs see {@link BlockShape#onlyPairs}
 */
public record CountingCells(Memory memory, long base, BlockShape shape, long onlyPairs) {
  public CountingCells(Memory memory, long base, BlockShape shape) {
    this(memory, base, shape, shape.onlyPairs());
  }

  public boolean contains(long hash) {
    if (onlyPairs != 0) {
      return BlockShape.missing(memory, onlyBlock(hash), hash, PAIR, NIBBLES) == 0;
    }
    return shape.missingInAny(memory, base, hash, NIBBLES) == 0;
  }

  public void add(long hash) {
    if (onlyPairs != 0) {
      stepPair(onlyBlock(hash), cells(hash, 0, PAIR), cells(hash, 1, PAIR), true);
    } else {
      stepEach(hash, true);
    }
  }

  public boolean remove(long hash) {
    if (onlyPairs != 0) {
      return stepPair(onlyBlock(hash), cells(hash, 0, PAIR), cells(hash, 1, PAIR), false);
    }
    if (!contains(hash)) {
      return false;
    }
    stepEach(hash, false);
    return true;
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

  public Occupancy occupancy(long maxBlocks) {
    memory.requireOpen();
    return Occupancy.measure(
        shape,
        NIBBLES,
        maxBlocks,
        word -> Long.bitCount(Nibbles.nonZero(memory.getPlain(base + word * Long.BYTES))));
  }

  private long onlyBlock(long hash) {
    return base + BlockShape.offsetAmong(onlyPairs, hash);
  }

  private void stepEach(long keyHash, boolean up) {
    int words = shape.words();
    for (int partition = 0; partition < shape.partitions(); partition++) {
      long hash = BlockShape.hashIn(partition, keyHash);
      long block = base + shape.offset(partition, hash, words);
      for (int word = 0; word < words; word += PAIR) {
        stepPair(block + word * 8L, cells(hash, word, words), cells(hash, word + 1, words), up);
      }
    }
  }

  /**
   * Steps the counters of two adjacent words. Returns false, and steps none, if one cannot go down.
   */
  private boolean stepPair(long offset, long firstCells, long secondCells, boolean up) {
    Memory memory = this.memory;
    long first = memory.getPlain(offset); // both loads first: a load waits for a CAS before it
    long second = memory.getPlain(offset + Long.BYTES);
    if (!up
        && ((firstCells & ~Nibbles.nonZero(first)) | (secondCells & ~Nibbles.nonZero(second)))
            != 0) {
      return false;
    }
    stepWord(memory, offset, first, firstCells, up);
    stepWord(memory, offset + Long.BYTES, second, secondCells, up);
    return true;
  }

  private static void stepWord(Memory memory, long offset, long seen, long cells, boolean up) {
    while (!memory.compareAndSet(
        offset, seen, up ? Nibbles.increment(seen, cells) : Nibbles.decrement(seen, cells))) {
      seen = memory.getOpaque(offset);
    }
  }

  private static long cells(long hash, int word, int words) {
    return BlockShape.cells(hash, word, words, NIBBLES);
  }
}
