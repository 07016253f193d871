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
    return shape.holds(memory, base, onlyPairs, hash, BITS);
  }

  public boolean add(long hash) {
    if (onlyPairs != 0) {
      return addAmongPairs(memory, base, onlyPairs, hash);
    }
    return shape.words() == QUAD ? addToQuad(hash) : addToEach(hash);
  }

  /**
   * As {@link #add}, for the fastest shape. It is static so that a handle, which has just used its
   * memory, need not fetch and check that again through a record.
   */
  public static boolean addAmongPairs(Memory memory, long base, long pairs, long hash) {
    return addToPair(memory, base + BlockShape.offsetAmong(pairs, hash), hash);
  }

  /** The fastest shape has a loop of its own, which stays tight in a program that has several. */
  public void containsGroup(KeyGroups group, boolean[] answers) {
    long[] hashes = group.hashes();
    int start = group.start();
    int size = group.size();
    if (onlyPairs != 0) {
      for (int i = 0; i < size; i++) {
        long block = base + BlockShape.offsetAmong(onlyPairs, hashes[i]);
        answers[start + i] = BlockShape.missing(memory, block, hashes[i], PAIR, BITS) == 0;
      }
    } else {
      for (int i = 0; i < size; i++) {
        answers[start + i] = shape.missingInAny(memory, base, hashes[i], BITS) == 0;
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
          memory, base + at, memory.getPlain(base + at), source.memory.getPlain(source.base + at));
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
          BlockShape.missing(memory, base + shape.offset(partition, hash, PAIR), hash, PAIR, BITS);
      decider = missing != 0 ? partition : decider;
    }
    boolean won = false;
    for (int partition = 0; partition <= decider; partition++) {
      long hash = BlockShape.hashIn(partition, keyHash);
      won = addToPair(memory, base + shape.offset(partition, hash, PAIR), hash);
    }
    return won;
  }

  private static boolean addToPair(Memory memory, long block, long hash) {
    return complete(
        memory,
        block,
        BlockShape.cells(hash, 0, PAIR, BITS),
        BlockShape.cells(hash, 1, PAIR, BITS));
  }

  private boolean addToQuad(long hash) {
    long block = base + shape.offset(0, hash, QUAD);
    long third = BlockShape.cells(hash, 2, QUAD, BITS);
    long fourth = BlockShape.cells(hash, 3, QUAD, BITS);
    long upper = block + PAIR * Long.BYTES;
    boolean upperDecides =
        ((third & ~memory.getPlain(upper)) | (fourth & ~memory.getPlain(upper + Long.BYTES))) != 0;
    boolean won =
        complete(
            memory,
            block,
            BlockShape.cells(hash, 0, QUAD, BITS),
            BlockShape.cells(hash, 1, QUAD, BITS));
    return upperDecides ? complete(memory, upper, third, fourth) : won;
  }

  /** Runs the three steps on two adjacent words. */
  private static boolean complete(Memory memory, long offset, long firstBits, long secondBits) {
    long first = memory.getPlain(offset);
    long second = memory.getPlain(offset + Long.BYTES);
    boolean won = setBits(memory, offset, first, firstBits);
    return (secondBits & ~second) == 0
        ? won
        : setBits(memory, offset + Long.BYTES, second, secondBits);
  }

  /** Returns whether this call set any of the bits in a word that was last seen as {@code seen}. */
  private static boolean setBits(Memory memory, long offset, long seen, long bits) {
    while ((bits & ~seen) != 0) {
      long found = memory.compareAndExchange(offset, seen, seen | bits);
      if (found == seen) {
        return true;
      }
      seen = found;
    }
    return false;
  }
}
