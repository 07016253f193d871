package io.shmsketch.membership;

import static io.shmsketch.membership.BlockShape.BITS;
import static io.shmsketch.membership.BlockShape.PAIR;
import static io.shmsketch.membership.BlockShape.QUAD;

import io.shmsketch.internal.Hashes;
import io.shmsketch.internal.KeyGroups;
import io.shmsketch.internal.Memory;

/**
 * The Bloom filter algorithm, on blocks that start at {@code base}.
 *
 * <p>Bits are only ever set, so a stale or killed writer does no harm, and a key already present
 * costs no atomic. To give true at most once, an add
 *
 * <ol>
 *   <li>reads the key's words, and takes the last that lacks bits as the decider;
 *   <li>completes the words before it. A kill here leaves only stray bits;
 *   <li>completes the decider, and returns whether that changed it.
 * </ol>
 *
 * Of two winners, the one with the earlier decider saw the later one complete. By then its owner
 * had completed the earlier word too, so there was nothing left to win. "Any bit changed" would
 * give several winners.
 *
 * <p>Reads are plain, so callers refresh first. Methods take the number of words as an argument so
 * that, inlined with a constant, they unroll.
 *
 * @param onlyPairs the number of blocks if the shape is one partition of pairs, and otherwise 0. It
 *     spares the fastest shape the loads of the others
 */
record BloomBits(Memory memory, long base, BlockShape shape, long onlyPairs) {
  BloomBits(Memory memory, long base, BlockShape shape) {
    this(
        memory,
        base,
        shape,
        shape.words() == PAIR && shape.partitions() == 1 ? shape.blocksPerPartition() : 0);
  }

  boolean contains(long hash) {
    if (onlyPairs != 0) {
      return missingAt(base + Hashes.reduce(hash, onlyPairs) * PAIR * Long.BYTES, hash, PAIR) == 0;
    }
    return shape.words() == QUAD ? missing(0, hash, QUAD) == 0 : containsInEach(hash);
  }

  boolean add(long hash) {
    if (shape.partitions() > 1) {
      return addToEach(hash);
    }
    return shape.words() == PAIR ? addToPair(0, hash) : addToQuad(hash);
  }

  void containsGroup(KeyGroups group, boolean[] answers) {
    long[] hashes = group.hashes();
    int start = group.start();
    int size = group.size();
    if (shape.partitions()
        > 1) { // a loop per shape, so that a program with several keeps each tight
      for (int i = 0; i < size; i++) {
        answers[start + i] = containsInEach(hashes[i]);
      }
    } else if (shape.words() == PAIR) {
      for (int i = 0; i < size; i++) {
        answers[start + i] = missing(0, hashes[i], PAIR) == 0;
      }
    } else {
      for (int i = 0; i < size; i++) {
        answers[start + i] = missing(0, hashes[i], QUAD) == 0;
      }
    }
  }

  void prefetch(KeyGroups group, int partitions) {
    shape.prefetch(memory, base, 1, group, partitions);
  }

  void union(BloomBits source) {
    source.memory.refresh();
    for (long at = 0; at < shape.bytes(); at += Long.BYTES) {
      setBits(
          memory, base + at, memory.getPlain(base + at), source.memory.getPlain(source.base + at));
    }
  }

  /** Fills these bits, which nobody else can see yet. */
  void copy(BloomBits source) {
    memory.putWords(base, source.memory, source.base, shape.bytes());
  }

  Occupancy occupancy(long maxBlocks) {
    memory.requireOpen();
    return Occupancy.measure(
        shape, BITS, maxBlocks, word -> Long.bitCount(memory.getPlain(base + word * Long.BYTES)));
  }

  private boolean containsInEach(long hash) {
    for (int partition = 0; partition < shape.partitions(); partition++) {
      if (missing(partition, BlockShape.hashIn(partition, hash), PAIR) != 0) {
        return false;
      }
    }
    return true;
  }

  /** Returns zero if the key's block has all its bits. Branch-free: hits are unpredictable. */
  private long missing(int partition, long hash, int words) {
    return missingAt(base + shape.offset(partition, hash, words), hash, words);
  }

  private long missingAt(long block, long hash, int words) {
    long missing = 0;
    for (int word = 0; word < words; word++) {
      missing |= missingInWord(block, hash, word, words);
    }
    return missing;
  }

  private long missingInWord(long block, long hash, int word, int words) {
    return BlockShape.cells(hash, word, words, BITS) & ~memory.getPlain(block + word * 8L);
  }

  private boolean addToEach(long hash) {
    int decider = -1;
    for (int partition = 0; partition < shape.partitions(); partition++) {
      long missing = missing(partition, BlockShape.hashIn(partition, hash), PAIR);
      decider = missing != 0 ? partition : decider;
    }
    boolean won = false;
    for (int partition = 0; partition <= decider; partition++) {
      won = addToPair(partition, BlockShape.hashIn(partition, hash));
    }
    return won;
  }

  private boolean addToPair(int partition, long hash) {
    return complete(
        base + shape.offset(partition, hash, PAIR),
        BlockShape.cells(hash, 0, PAIR, BITS),
        BlockShape.cells(hash, 1, PAIR, BITS));
  }

  private boolean addToQuad(long hash) {
    long block = base + shape.offset(0, hash, QUAD);
    boolean upperDecides =
        (missingInWord(block, hash, 2, QUAD) | missingInWord(block, hash, 3, QUAD)) != 0;
    boolean won =
        complete(
            block, BlockShape.cells(hash, 0, QUAD, BITS), BlockShape.cells(hash, 1, QUAD, BITS));
    return upperDecides
        ? complete(
            block + 2 * Long.BYTES,
            BlockShape.cells(hash, 2, QUAD, BITS),
            BlockShape.cells(hash, 3, QUAD, BITS))
        : won;
  }

  /** Runs the three steps on two adjacent words. */
  private boolean complete(long offset, long firstBits, long secondBits) {
    Memory memory = this.memory;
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
