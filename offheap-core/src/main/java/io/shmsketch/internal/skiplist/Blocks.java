package io.shmsketch.internal.skiplist;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.txn.Transaction;

/**
 * The blocks that hold a {@link SkipList}'s levels. Level 0 has an entry for each member, and each
 * level above has an entry for each block below it. Blocks come from two pools, since those of
 * level 0 are smaller.
 *
 * <p>A block is a 64-bit value called its order, and then slots for 15 entries. The order's low 4
 * bits count the entries. Each further 4 bits name a slot, in the sequence of the entries, with the
 * free slots last. Adding or removing an entry therefore changes the order and moves no other
 * entry, which matters because a commit spends three atomics on each word.
 *
 * <p>Methods name a block by its address. An entry that leads to a block holds its number in the
 * pool.
 */
final class Blocks {
  static final int MAX_ENTRIES = 15;

  /** Only the top block has fewer. */
  static final int MIN_ENTRIES = MAX_ENTRIES / 2;

  // An entry starts with its key, which is a score and a node.
  static final int SCORE = 0;
  static final int NODE = 2;
  static final int KEY_WORDS = 3;

  // Above level 0 it goes on with a block of the level below, and the number of members under that.
  static final int CHILD = 3;
  static final int SPAN = 4;

  private static final int ORDER_WORDS = 2;

  /** Orders are stored XORed with this, so that a block of zeros is empty. */
  private static final long EMPTY_ORDER = 0xEDCB_A987_6543_2100L;

  // A pool's fields. Block 0 is never taken: in level 0 it starts as the top block.
  // The free list links numbers plus 1, through the first words of its blocks.
  private static final int FIRST_FREE = 0;
  private static final int LAST_TAKEN = 1;

  private final NodeLayout layout;
  private final int lowest;
  private final int upper;

  Blocks(NodeLayout layout) {
    this.layout = layout;
    this.lowest = layout.blocksAddress(0);
    this.upper = layout.blocksAddress(1);
  }

  /** Returns the size of a block, which is whole cache lines. */
  static int words(int level) {
    return level == 0 ? 48 : 80;
  }

  static int entryWords(int level) {
    return level == 0 ? KEY_WORDS : SPAN + 1;
  }

  int address(int level, int number) {
    return (level == 0 ? lowest : upper) + number * words(level);
  }

  /** Returns the block that an entry above level 0 leads to. */
  int child(Transaction tx, int level, int entry) {
    return address(level - 1, tx.get(entry + CHILD));
  }

  static long order(Transaction tx, int block) {
    return tx.getLong(block) ^ EMPTY_ORDER;
  }

  static int count(long order) {
    return (int) order & 15;
  }

  static int count(Transaction tx, int block) {
    return count(order(tx, block));
  }

  /** Returns the address of the entry that has {@code index} others before it. */
  static int entry(int level, int block, long order, int index) {
    return block + ORDER_WORDS + (int) slot(order, index) * entryWords(level);
  }

  static int entry(Transaction tx, int level, int block, int index) {
    return entry(level, block, order(tx, block), index);
  }

  /** Returns the number of members that an entry stands for. */
  static int span(Transaction tx, int level, int entry) {
    return level == 0 ? 1 : tx.get(entry + SPAN);
  }

  /** Puts a free slot at an index, and returns the address of its entry. */
  static int open(Transaction tx, int level, int block, int index) {
    long order = order(tx, block);
    int count = count(order);
    requireFits(index <= count && count < MAX_ENTRIES);
    long moved = lanes(index, count);
    order = (order & ~moved) | ((order & moved) << 4 & moved) | slot(order, count) << shift(index);
    tx.setLong(block, (order + 1) ^ EMPTY_ORDER);
    return entry(level, block, order, index);
  }

  /** Frees the slot at an index. The next to be opened is that one. */
  static void close(Transaction tx, int block, int index) {
    long order = order(tx, block);
    int last = count(order) - 1;
    requireFits(index >= 0 && index <= last);
    long moved = lanes(index, last);
    order = (order & ~moved) | ((order & moved) >>> 4 & moved) | slot(order, index) << shift(last);
    tx.setLong(block, (order - 1) ^ EMPTY_ORDER);
  }

  /** Returns the number of an empty block. */
  int take(Transaction tx, int level) {
    int pool = pool(level);
    int number = tx.get(pool + FIRST_FREE) - 1;
    if (number >= 0) {
      tx.set(pool + FIRST_FREE, tx.get(address(level, number)));
    } else {
      number = tx.get(pool + LAST_TAKEN) + 1;
      tx.set(pool + LAST_TAKEN, number);
    }
    if (number < 0 || number >= layout.blockCount(level)) {
      throw new SketchDamagedException("more blocks are in use than it has");
    }
    tx.setLong(address(level, number), 0);
    return number;
  }

  void free(Transaction tx, int level, int number) {
    tx.set(address(level, number), tx.get(pool(level) + FIRST_FREE));
    tx.set(pool(level) + FIRST_FREE, number + 1);
  }

  /** Returns how many blocks of a level's pool are not free, or -1 if its fields are impossible. */
  int inUse(Transaction tx, int level) {
    int last = tx.get(pool(level) + LAST_TAKEN);
    int used = last >= layout.blockCount(level) ? -1 : last + (level == 0 ? 1 : 0);
    for (int free = tx.get(pool(level) + FIRST_FREE); free != 0 && used >= 0; used--) {
      free = tx.get(address(level, free - 1));
    }
    return Math.max(-1, used);
  }

  /** Returns whether an order lists each slot once. */
  static boolean isPermutation(long order) {
    int seen = 0;
    for (int index = 0; index < MAX_ENTRIES; index++) {
      seen |= 1 << slot(order, index);
    }
    return seen == (1 << MAX_ENTRIES) - 1;
  }

  private static int pool(int level) {
    return NodeLayout.POOLS + (level == 0 ? 0 : 2);
  }

  private static long slot(long order, int index) {
    return (order >>> shift(index)) & 15;
  }

  private static int shift(int index) {
    return 4 * (index + 1);
  }

  /** Returns the bits of an order that hold the indices from {@code first} to {@code last}. */
  private static long lanes(int first, int last) {
    return (-1L << shift(first)) & (-1L >>> -shift(last + 1));
  }

  private static void requireFits(boolean fits) {
    if (!fits) {
      throw new SketchDamagedException("a block has the wrong number of entries");
    }
  }
}
