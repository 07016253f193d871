package io.shmsketch.membership;

import static io.shmsketch.membership.BlockShape.BITS;
import static io.shmsketch.membership.BlockShape.PAIR;
import static io.shmsketch.membership.BlockShape.QUAD;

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
 */
record BloomBits(Memory memory, long base, BlockShape shape) {
  boolean contains(long hash) {
    if (shape.partitions() > 1) {
      return containsInEach(hash);
    }
    return (shape.words() == PAIR ? missing(0, hash, PAIR) : missing(0, hash, QUAD)) == 0;
  }

  boolean add(long hash) {
    if (shape.partitions() > 1) {
      return addToEach(hash);
    }
    return shape.words() == PAIR ? complete(0, hash, PAIR) : complete(0, hash, QUAD);
  }

  void containsGroup(KeyGroups group, boolean[] answers) {
    long[] hashes = group.hashes();
    int start = group.start();
    int size = group.size();
    for (int i = 0; i < size; i++) {
      answers[start + i] = contains(hashes[i]);
    }
  }

  void prefetch(KeyGroups group, int partitions) {
    shape.prefetch(memory, base, 1, group, partitions);
  }

  void union(BloomBits source) {
    source.memory.refresh();
    for (long at = 0; at < shape.bytes(); at += Long.BYTES) {
      setBits(base + at, source.memory.getPlain(source.base + at));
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
    long block = base + shape.offset(partition, hash, words);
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
      won = complete(partition, BlockShape.hashIn(partition, hash), PAIR);
    }
    return won;
  }

  /** Runs the three steps on one block. */
  private boolean complete(int partition, long hash, int words) {
    long block = base + shape.offset(partition, hash, words);
    int decider = words - 1;
    while (missingInWord(block, hash, decider, words) == 0) {
      if (--decider < 0) {
        return false;
      }
    }
    boolean won = false;
    for (int word = 0; word <= decider; word++) {
      won = setBits(block + word * 8L, BlockShape.cells(hash, word, words, BITS));
    }
    return won;
  }

  /** Returns whether this call set any of the bits. */
  private boolean setBits(long offset, long bits) {
    long seen = memory.getPlain(offset);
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
