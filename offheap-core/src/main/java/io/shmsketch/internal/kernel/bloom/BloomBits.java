package io.shmsketch.internal.kernel.bloom;

import static io.shmsketch.internal.kernel.bloom.BlockShape.BITS;
import static io.shmsketch.internal.kernel.bloom.BlockShape.PAIR;
import static io.shmsketch.internal.kernel.bloom.BlockShape.QUAD;

import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;

/**
 * The Bloom filter algorithm, on the blocks of a {@link BlockShape} that start at {@code base}.
 *
 * <p>Bits are only ever set, so a stale or killed writer does no harm, and a key already present
 * costs no atomic. When several callers add the same new key, at most one may be told that it is
 * new. A key spans several words, so "I changed a bit" could be true for more than one. Instead an
 * add
 *
 * <ol>
 *   <li>reads the key's words, and takes the last that lacks bits as the <em>decider</em>;
 *   <li>completes the words before it. A kill here leaves only stray bits;
 *   <li>completes the decider, and wins if that changed it.
 * </ol>
 *
 * <p>Suppose that two adds won. The one with the earlier decider saw the later word complete. By
 * then that word's winner had completed the earlier word too, so there was nothing left to win.
 *
 * <p>Reads are plain, so callers call {@link Memory#refresh} first.
 *
 * @param onlyPairs see {@link BlockShape#onlyPairs}
 */
public record BloomBits(Memory memory, long base, BlockShape shape, long onlyPairs)
    implements OccupiedCells, FullnessGuard.Gauge {
  public BloomBits(Memory memory, long base, BlockShape shape) {
    this(memory, base, shape, shape.onlyPairs());
  }

  public boolean contains(long hash) {
    return onlyPairs != 0
        ? BlockShape.holdsAmongPairs(memory, base, onlyPairs, hash, BITS)
        : shape.holds(memory, base, hash, BITS);
  }

  public boolean add(long hash) {
    if (onlyPairs != 0) {
      return addToPair(base + BlockShape.offsetAmong(onlyPairs, hash), hash);
    }
    return shape.words() == QUAD ? addToQuad(hash) : addToEach(hash);
  }

  /** As {@link #add}, for the fastest shape. See {@link BlockShape#holdsAmongPairs}. */
  public static boolean addAmongPairs(Memory memory, long base, long pairs, long hash) {
    return race(memory, base + BlockShape.offsetAmong(pairs, hash), hash);
  }

  /** As {@link #addAmongPairs}, for memory that has a single writer. */
  public static boolean addAloneAmongPairs(Memory memory, long base, long pairs, long hash) {
    return completeAlone(memory, base + BlockShape.offsetAmong(pairs, hash), hash, 0, PAIR);
  }

  public void containsGroup(KeyGroups group, boolean[] answers) {
    long[] hashes = group.hashes();
    int start = group.start();
    int size = group.size();
    if (onlyPairs != 0) { // A loop of its own stays tight beside other shapes.
      for (int i = 0; i < size; i++) {
        answers[start + i] = BlockShape.holdsAmongPairs(memory, base, onlyPairs, hashes[i], BITS);
      }
    } else {
      for (int i = 0; i < size; i++) {
        answers[start + i] = shape.holds(memory, base, hashes[i], BITS);
      }
    }
  }

  /** Starts the cache miss for a key's first block. */
  public void prefetch(long hash) {
    memory.prefetch(base + shape.offset(0, hash, shape.words()));
  }

  public void prefetch(KeyGroups group, int partitions) {
    shape.prefetch(memory, base, 1, group, partitions);
  }

  public void union(BloomBits source) {
    source.memory.refresh();
    for (long at = 0; at < shape.bytes(); at += Long.BYTES) {
      setBits(
          memory,
          base + at,
          memory.getPlain(base + at),
          source.memory.getPlain(source.base + at),
          false);
    }
  }

  /** Fills these bits, which nobody else can see yet. */
  public void copy(BloomBits source) {
    memory.putWords(base, source.memory, source.base, shape.bytes());
  }

  /** Measures up to {@code maxBlocks} blocks of each partition. */
  public Occupancy occupancy(long maxBlocks) {
    memory.requireOpen();
    return Occupancy.measure(shape, Long.SIZE, this, 0, 0, maxBlocks, rate(0, 0, maxBlocks, 0));
  }

  @Override
  public double rate(long epoch, long first, long maxBlocks, double enough) {
    return Occupancy.rate(shape, Long.SIZE, this, epoch, 0, first, maxBlocks);
  }

  @Override
  public long occupied(long word, long epoch, long slots) {
    return BlockShape.occupied(memory.getPlain(base + word * Long.BYTES), BITS);
  }

  /** Returns a gauge of what a merge with {@code source} would give. */
  public FullnessGuard.Gauge mergedWith(BloomBits source) {
    return Occupancy.ofUnion(shape, Long.SIZE, this, source);
  }

  private boolean addToEach(long keyHash) {
    int decider = -1;
    for (int partition = 0; partition < shape.partitions(); partition++) {
      long hash = BlockShape.hashIn(partition, keyHash);
      long missing =
          BlockShape.missing(memory, base + shape.offset(partition, hash, PAIR), hash, BITS);
      decider = missing != 0 ? partition : decider;
    }
    boolean won = false;
    for (int partition = 0; partition <= decider; partition++) {
      long hash = BlockShape.hashIn(partition, keyHash);
      won = addToPair(base + shape.offset(partition, hash, PAIR), hash);
    }
    return won;
  }

  private boolean addToPair(long block, long hash) {
    return memory.seat() == null
        ? race(memory, block, hash)
        : completeAlone(memory, block, hash, 0, PAIR);
  }

  private boolean addToQuad(long hash) {
    Memory memory = this.memory;
    long block = base + shape.offset(0, hash, QUAD);
    if (memory.seat() != null) {
      boolean changed = completeAlone(memory, block, hash, 0, QUAD);
      return completeAlone(memory, block, hash, PAIR, QUAD) || changed;
    }
    long firstBits = BlockShape.cells(hash, 0, QUAD, BITS);
    long secondBits = BlockShape.cells(hash, 1, QUAD, BITS);
    long thirdBits = BlockShape.cells(hash, 2, QUAD, BITS);
    long fourthBits = BlockShape.cells(hash, 3, QUAD, BITS);
    long first = memory.getToUpdate(block); // all loads first: a load waits for a CAS before it
    long second = memory.getToUpdate(block + 8);
    long third = memory.getToUpdate(block + 16);
    long fourth = memory.getToUpdate(block + 24);
    boolean won = setBits(memory, block, first, firstBits, false);
    won = setBits(memory, block + 8, second, secondBits, won);
    won = setBits(memory, block + 16, third, thirdBits, won);
    return setBits(memory, block + 24, fourth, fourthBits, won);
  }

  /** Runs the three steps on a pair. */
  private static boolean race(Memory memory, long block, long hash) {
    long first = memory.getToUpdate(block);
    long second = memory.getToUpdate(block + 8);
    boolean won = setBits(memory, block, first, BlockShape.cells(hash, 0, PAIR, BITS), false);
    return setBits(memory, block + 8, second, BlockShape.cells(hash, 1, PAIR, BITS), won);
  }

  /**
   * Completes a word of a block and the one after it, and returns whether either changed. A single
   * writer has no rival, so it needs no decider and no order.
   */
  private static boolean completeAlone(Memory memory, long block, long hash, int word, int words) {
    long offset = block + word * 8L;
    long firstBits = BlockShape.cells(hash, word, words, BITS);
    long secondBits = BlockShape.cells(hash, word + 1, words, BITS);
    long first = memory.getPlain(offset);
    long second = memory.getPlain(offset + 8);
    if (BlockShape.missing(first, second, firstBits, secondBits, BITS) == 0) {
      return false;
    }
    memory.putAlone(offset, first | firstBits);
    memory.putAlone(offset + 8, second | secondBits);
    return true;
  }

  /**
   * Returns whether this call set any of the bits in a word that was last seen as {@code seen}. A
   * word that was seen complete does not decide, so the result is then {@code wonEarlierWord}.
   */
  private static boolean setBits(
      Memory memory, long offset, long seen, long bits, boolean wonEarlierWord) {
    if ((bits & ~seen) == 0) {
      return wonEarlierWord;
    }
    do {
      long found = memory.compareAndExchangeAtomically(offset, seen, seen | bits);
      if (found == seen) {
        return true;
      }
      seen = found;
    } while ((bits & ~seen) != 0);
    return false;
  }
}
