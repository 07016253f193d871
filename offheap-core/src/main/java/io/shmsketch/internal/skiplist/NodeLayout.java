package io.shmsketch.internal.skiplist;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.txn.EngineLayout;

/**
 * Where a {@link SkipList} keeps things, as addresses of data words. In order: the fields; the
 * blocks of level 0; those of the levels above; the hash buckets; and a record for each node,
 * numbered from 1.
 *
 * @param extraWords words in each record for the structure on top
 */
public record NodeLayout(int capacity, int maxKeyBytes, int extraWords) {
  // Fields. Those from FIRST_FREE_FIELD up belong to the structure on top.
  static final int SIZE = 0;
  static final int FREE_LIST = 1;
  static final int NODES_USED = 2;
  static final int TOP_LEVEL = 3;
  static final int TOP_BLOCK = 4;
  static final int POOLS = 5; // two words for level 0, and two for the rest; see Blocks
  public static final int FIRST_FREE_FIELD = 10;

  /** In a sorted set, 1 if it is meant to be full, because puts drop its lowest member. */
  public static final int DROPS_LOWEST = 9;

  static final int FIELDS = 16;

  // A record. The member follows the extra words, in big-endian words padded with zeros.
  static final int CHAIN = 0; // the next node in its bucket, or in the free list
  static final int STAMP = 1; // 0 if free; otherwise 21 bits of hash above the length plus 1
  static final int SCORE = 2;
  static final int EXTRA = 4;
  static final int LENGTH_BITS = 11;

  /** A member's buckets and its share of the blocks, rounded up. */
  private static final int INDEX_WORDS = 11;

  /** The most words that evening out two blocks of a level, and then splitting one, change. */
  private static final int WRITES_PER_LEVEL = 112;

  public NodeLayout {
    Checks.maxKeyBytes(maxKeyBytes);
    int limit = maxCapacity(maxKeyBytes, extraWords);
    if (Checks.inRange("capacity", capacity, 1, Integer.MAX_VALUE) > limit) {
      throw new IllegalArgumentException(
          "capacity must be at most " + limit + " with keys of " + maxKeyBytes + " bytes");
    }
  }

  public static NodeLayout of(long capacity, long maxKeyBytes, int extraWords) {
    return new NodeLayout(
        Checks.intInRange("capacity", capacity, 1, Integer.MAX_VALUE),
        Checks.maxKeyBytes(maxKeyBytes),
        extraWords);
  }

  /** Addresses are ints. */
  static int maxCapacity(int maxKeyBytes, int extraWords) {
    return (Integer.MAX_VALUE - 1024) / (EXTRA + extraWords + wordsOf(maxKeyBytes) + INDEX_WORDS);
  }

  static int wordsOf(int bytes) {
    return (bytes + Integer.BYTES - 1) / Integer.BYTES;
  }

  /**
   * Returns the most levels that it can have: a top block of two entries, over the emptiest blocks.
   */
  int levels() {
    int levels = 1;
    for (long least = 2 * Blocks.MIN_ENTRIES; least <= capacity; least *= Blocks.MIN_ENTRIES) {
      levels++;
    }
    return levels;
  }

  /** Returns the size of a level's pool, which is enough even if every block is at its emptiest. */
  int blockCount(int level) {
    return level == 0
        ? 1 + capacity / Blocks.MIN_ENTRIES
        : 2 + capacity / (Blocks.MIN_ENTRIES * (Blocks.MIN_ENTRIES - 1));
  }

  int blocksAddress(int level) {
    return FIELDS + (level == 0 ? 0 : blockCount(0) * Blocks.words(0));
  }

  int bucketCount() {
    return 2 * capacity;
  }

  int bucketsAddress() {
    return blocksAddress(1) + blockCount(1) * Blocks.words(1);
  }

  int recordsAddress() {
    return bucketsAddress() + bucketCount();
  }

  int recordWords() {
    return EXTRA + extraWords + wordsOf(maxKeyBytes);
  }

  int words() {
    return recordsAddress() + capacity * recordWords();
  }

  /** Returns the size of the list, with its engine. */
  public long bytes() {
    return EngineLayout.bytes(words());
  }

  /** Returns the most words that removing one member and adding another can change. */
  int maxWrites() {
    return 2 * FIELDS + recordWords() + levels() * WRITES_PER_LEVEL;
  }
}
