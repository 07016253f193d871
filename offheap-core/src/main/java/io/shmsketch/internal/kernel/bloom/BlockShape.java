package io.shmsketch.internal.kernel.bloom;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;

/**
 * Where a key falls in a blocked Bloom filter. A classic Bloom filter scatters a key over the whole
 * array, at the cost of a cache miss for each bit. A blocked one keeps them within a <em>block</em>
 * of two words (a <em>pair</em>) or four (a <em>quad</em>), which never spans cache lines.
 *
 * <p>A word is made of <em>cells</em>: bits in a plain filter, and counters in a counting one. A
 * key picks one block, and then three cells in each word of a pair or two in each word of a quad.
 * Each pick is a <em>draw</em> of six bits from its hash, and two draws may coincide.
 *
 * <p>One block cannot give a very low rate in little space. A filter can therefore have several
 * equal <em>partitions</em>, and a key has a block in each.
 */
public record BlockShape(int words, int partitions, long blocksPerPartition) {
  public static final int PAIR = 2;
  public static final int QUAD = 4;
  public static final int MAX_PARTITIONS = 16;
  public static final long MAX_BLOCKS = 1L << 37;

  private static final int DRAW_BITS = 6;
  private static final int FRACTION_BITS = 21;

  /** The lowest bit of each of the eight draws at the top of a word. */
  private static final long EACH_DRAW = 0x0410_4104_1041_0000L;

  /**
   * The kinds of word, each as the mask that turns a draw into the position of a cell: 64 bits, 16
   * counters of four bits, or the 32 low bits that a window leaves for content.
   */
  public static final int BITS = 0b111111;

  public static final int NIBBLES = 0b111100;
  public static final int LOW_BITS = 0b011111;

  public BlockShape {
    if (words != PAIR && words != QUAD) {
      throw new IllegalArgumentException("a block has 2 or 4 words, not " + words);
    }
    Checks.inRange("partitions", partitions, 1, words == PAIR ? MAX_PARTITIONS : 1);
    Checks.inRange("blocks", blocksPerPartition, 1, MAX_BLOCKS);
  }

  /** Reads a shape from the three header words that store it. */
  public static BlockShape decode(long[] header, int at) {
    return new BlockShape(
        Math.toIntExact(header[at]), Math.toIntExact(header[at + 1]), header[at + 2]);
  }

  /** Returns the shape as one word: words (8 bits), partitions (8) and blocks (48). */
  public long pack() {
    return (long) words << 56 | (long) partitions << 48 | blocksPerPartition;
  }

  public static BlockShape unpack(long word) {
    return new BlockShape((int) (word >>> 56), (int) (word >>> 48) & 0xFF, word & (-1L >>> 16));
  }

  /**
   * Returns the number of blocks if this is one partition of pairs, and otherwise 0. Keeping that
   * one value at hand spares the fastest shape the loads of the others.
   */
  public long onlyPairs() {
    return words == PAIR && partitions == 1 ? blocksPerPartition : 0;
  }

  /** As {@link #offset}, given {@link #onlyPairs}. */
  public static long offsetAmong(long pairs, long hash) {
    return Hashes.reduce(hash, pairs) * (PAIR * Long.BYTES);
  }

  public long totalWords() {
    return blocksPerPartition * partitions * words;
  }

  public long bytes() {
    return totalWords() * Long.BYTES;
  }

  public static int drawsPerWord(int words) {
    return words == PAIR ? 3 : 2;
  }

  /** Returns the hash that places a key in one partition. */
  public static long hashIn(int partition, long hash) {
    return partition == 0 ? hash : Hashes.derive(hash, partition);
  }

  /** Returns the distance of a key's block from the first, given its hash in that partition. */
  public long offset(int partition, long hash, int words) {
    long block = partition * blocksPerPartition + Hashes.reduce(hash, blocksPerPartition);
    return block * words * Long.BYTES;
  }

  /**
   * Loads the group's blocks in the first {@code partitions} partitions.
   *
   * @param stride the distance between blocks, in blocks
   */
  public void prefetch(Memory memory, long base, int stride, KeyGroups group, int partitions) {
    if (Memory.fitsCache(bytes() * stride)) {
      return;
    }
    long[] hashes = group.hashes();
    long[] offsets = group.scratch();
    int size = group.size();
    for (int partition = 0; partition < partitions; partition++) {
      for (int i = 0; i < size; i++) {
        offsets[i] = base + stride * offset(partition, hashIn(partition, hashes[i]), words);
      }
      memory.gather(offsets, 0, size);
    }
  }

  /** Returns the lowest bit of each of a key's cells in one word of its block. */
  public static long cells(long hash, int word, int words, int kind) {
    long all = kind == BITS ? hash * Hashes.GOLDEN : (hash * Hashes.GOLDEN) & (kind * EACH_DRAW);
    long draws = all >>> (Long.SIZE - DRAW_BITS * drawsPerWord(words) * (word + 1));
    long two = 1L << draws | 1L << (draws >>> DRAW_BITS); // a shift drops the high bits itself
    return words == PAIR ? two | 1L << (draws >>> (2 * DRAW_BITS)) : two;
  }

  /**
   * As {@link #cells}, for a word whose cells are its {@code count} low bits. That need not be a
   * power of two, so each draw is a fraction of 21 bits, which is scaled to the count.
   */
  static long cellsAmong(int count, long hash, int word, int words) {
    long draws = Hashes.derive(hash, MAX_PARTITIONS + word);
    long two = scaledDraw(draws, 0, count) | scaledDraw(draws, 1, count);
    return words == PAIR ? two | scaledDraw(draws, 2, count) : two;
  }

  private static long scaledDraw(long draws, int draw, int count) {
    long fraction = (draws << (FRACTION_BITS * draw)) >>> -FRACTION_BITS;
    return 1L << ((fraction * count) >>> FRACTION_BITS);
  }

  /**
   * Returns zero if a pair has all of a key's cells occupied. Branch-free, since hits are
   * unpredictable.
   */
  public static long missing(Memory memory, long block, long hash, int kind) {
    return missing(memory, block, cells(hash, 0, PAIR, kind), cells(hash, 1, PAIR, kind), kind);
  }

  /** Returns zero if two adjacent words have the given cells occupied. */
  static long missing(Memory memory, long offset, long firstCells, long secondCells, int kind) {
    long first = memory.getPlain(offset);
    return missing(first, memory.getPlain(offset + Long.BYTES), firstCells, secondCells, kind);
  }

  /** Returns zero if two words have the given cells occupied. */
  static long missing(long first, long second, long firstCells, long secondCells, int kind) {
    return (firstCells & ~occupied(first, kind)) | (secondCells & ~occupied(second, kind));
  }

  /** Returns the lowest bit of each cell of a word that is not zero. */
  public static long occupied(long word, int kind) {
    return kind == NIBBLES ? Nibbles.nonZero(word) : word;
  }

  /**
   * Returns whether all of a key's cells are occupied, given {@link #onlyPairs}.
   *
   * <p>The compiler does not inline a method that it has already compiled into much code, as it
   * does in a program with several shapes and kinds of memory. So the fastest shape has small
   * methods of its own. They are static so that a handle, which has just used its memory, need not
   * fetch and check that again through a record.
   */
  public static boolean holdsAmongPairs(Memory memory, long base, long pairs, long hash, int kind) {
    return missing(memory, base + offsetAmong(pairs, hash), hash, kind) == 0;
  }

  /** Returns whether all of a key's cells are occupied, in a filter of any shape. */
  boolean holds(Memory memory, long base, long keyHash, int kind) {
    long missing = 0;
    if (words == QUAD) {
      long block = base + offset(0, keyHash, QUAD);
      for (int word = 0; word < QUAD; word += PAIR) {
        long first = cells(keyHash, word, QUAD, kind);
        missing |=
            missing(memory, block + word * 8L, first, cells(keyHash, word + 1, QUAD, kind), kind);
      }
      return missing == 0;
    }
    for (int partition = 0; partition < partitions && missing == 0; partition++) {
      long hash = hashIn(partition, keyHash);
      missing = missing(memory, base + offset(partition, hash, PAIR), hash, kind);
    }
    return missing == 0;
  }
}
