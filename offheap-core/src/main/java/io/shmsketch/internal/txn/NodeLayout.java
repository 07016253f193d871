package io.shmsketch.internal.txn;

import io.shmsketch.internal.Checks;
import java.util.stream.IntStream;

/**
 * Where a {@link SkipList} keeps things, as addresses of data words.
 *
 * <p>Nodes are numbered from 1, and 0 is both the head and the end of a list. A node's number fixes
 * its height: one more than the times that 4 divides it. So each level is a dense array, the upper
 * ones stay in cache, and nothing is spent on towers that a node does not have.
 *
 * <p>In order: the fields; the levels, lowest first, with four words per node; the hash buckets;
 * and a record per node.
 *
 * @param extraWords words in each record for the structure on top
 */
public record NodeLayout(int capacity, int maxKeyBytes, int extraWords) {
  // Fields. Those from FIRST_FREE_FIELD up belong to the structure on top.
  static final int SIZE = 0;
  static final int FREE_LIST = 1;
  static final int NODES_USED = 2;
  public static final int FIRST_FREE_FIELD = 4;
  static final int FIELDS = 16;

  // A node's entry in one level. The score is repeated in each, to save a search a cache miss.
  static final int NEXT = 0;
  static final int SPAN = 1; // above level 0: how many places ahead the next node is
  static final int PREVIOUS = 1; // in level 0; the head's is the last node
  static final int SCORE = 2;
  static final int ENTRY_WORDS = 4;

  // A record. The member follows the extra words, in big-endian words padded with zeros.
  static final int CHAIN = 0; // the next node in its bucket, or in the free list
  static final int STAMP = 1; // 0 if free; otherwise 21 bits of hash above the length plus 1
  static final int EXTRA = 2;
  static final int LENGTH_BITS = 11;

  public static final int MAX_CAPACITY = 1 << 27;

  public NodeLayout {
    Checks.inRange("capacity", capacity, 1, MAX_CAPACITY);
    Checks.maxKeyBytes(maxKeyBytes);
    long limit = (Integer.MAX_VALUE - 1024L) / (EXTRA + extraWords + wordsOf(maxKeyBytes) + 8);
    if (capacity > limit) {
      throw new IllegalArgumentException(
          "capacity must be at most " + limit + " with keys of " + maxKeyBytes + " bytes");
    }
  }

  static int wordsOf(int bytes) {
    return (bytes + Integer.BYTES - 1) / Integer.BYTES;
  }

  int levels() {
    return 1 + (Integer.SIZE - 1 - Integer.numberOfLeadingZeros(capacity)) / 2;
  }

  int levelAddress(int level) {
    return FIELDS
        + IntStream.range(0, level).map(l -> (capacity >> (2 * l)) + 1).sum() * ENTRY_WORDS;
  }

  int bucketCount() {
    return 2 * capacity;
  }

  int bucketsAddress() {
    return levelAddress(levels());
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

  /** Returns the most words that unlinking one node and linking another can change. */
  public int maxWrites() {
    return FIELDS + 2 * recordWords() + 2 * (levels() + 1) * (ENTRY_WORDS + 2);
  }

  public static NodeLayout of(long capacity, long maxKeyBytes, int extraWords) {
    return new NodeLayout(
        Checks.intInRange("capacity", capacity, 1, MAX_CAPACITY),
        Checks.maxKeyBytes(maxKeyBytes),
        extraWords);
  }
}
