package io.shmsketch.internal.skiplist;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.txn.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * A place between two members of a {@link SkipList}, which searches go to and updates work at. It
 * is the whole path from the top, as a block and an index for each level, because blocks have no
 * links to their parents or neighbours.
 *
 * <p>The path is kept in the transaction's scratch space, so all threads share this object. Any
 * change to the list makes the path invalid until the next seek.
 */
public final class Finger {
  private static final int INDICES = 16;

  private final Blocks blocks;
  private final Members members;
  private final int maxLevels;

  Finger(NodeLayout layout, Blocks blocks, Members members) {
    this.blocks = blocks;
    this.members = members;
    this.maxLevels = layout.levels();
  }

  /**
   * Goes to just before a score and member, or with no member, before all that have the score. If
   * that entry exists, it is the one that the path ends at.
   */
  public void seek(Transaction tx, long score, @Nullable KeyView member) {
    int level = topLevel(tx);
    for (int block = topBlock(tx); ; level--) {
      long order = Blocks.order(tx, block);
      // Above level 0 the first key is unused, and an equal key leads down.
      int skipped = Math.min(level, 1);
      int low = skipped;
      for (int high = Blocks.count(order); low < high; ) {
        int middle = (low + high) >>> 1;
        if (compare(tx, Blocks.entry(level, block, order, middle), score, member) < skipped) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      place(tx, level, block, low - skipped);
      if (level == 0) {
        return;
      }
      block = blocks.child(tx, level, Blocks.entry(level, block, order, low - 1));
    }
  }

  /** Goes to the place that has {@code rank} members before it, from 0 to the size. */
  public void seekRank(Transaction tx, int rank) {
    int block = topBlock(tx);
    for (int level = topLevel(tx); level > 0; level--) {
      long order = Blocks.order(tx, block);
      int index = 0;
      for (; index < Blocks.count(order) - 1; index++) {
        int span = Blocks.span(tx, level, Blocks.entry(level, block, order, index));
        if (span > rank) {
          break;
        }
        rank -= span;
      }
      place(tx, level, block, index);
      block = blocks.child(tx, level, Blocks.entry(level, block, order, index));
    }
    if (rank < 0 || rank > Blocks.count(tx, block)) {
      throw new SketchDamagedException("a span is wrong");
    }
    place(tx, 0, block, rank);
  }

  /** Returns the number of members before this place. */
  public int rank(Transaction tx) {
    int rank = index(tx, 0);
    for (int level = topLevel(tx); level > 0; level--) {
      long order = Blocks.order(tx, block(tx, level));
      for (int index = 0; index < index(tx, level); index++) {
        rank += Blocks.span(tx, level, Blocks.entry(level, block(tx, level), order, index));
      }
    }
    return rank;
  }

  /** Steps over the next member and returns its node, or returns 0 at the end. */
  public int next(Transaction tx) {
    if (index(tx, 0) >= Blocks.count(tx, block(tx, 0)) && !enterNeighbour(tx, 1)) {
      return 0;
    }
    int node = node(tx);
    tx.scratch()[INDICES]++;
    return node;
  }

  /** Steps back over a member and returns its node, or returns 0 at the start. */
  public int previous(Transaction tx) {
    if (index(tx, 0) <= 0 && !enterNeighbour(tx, -1)) {
      return 0;
    }
    tx.scratch()[INDICES]--;
    return node(tx);
  }

  /** Moves to the near end of the next or the previous block of level 0, if there is one. */
  private boolean enterNeighbour(Transaction tx, int direction) {
    for (int level = 1, top = topLevel(tx); level <= top; level++) {
      int index = index(tx, level) + direction;
      if (index >= 0 && index < Blocks.count(tx, block(tx, level))) {
        for (place(tx, level, block(tx, level), index); level > 0; level--) {
          int child = blocks.child(tx, level, entry(tx, level));
          int last = Blocks.count(tx, child) - (level == 1 ? 0 : 1);
          place(tx, level - 1, child, direction > 0 ? 0 : last);
        }
        return true;
      }
    }
    return false;
  }

  /** Orders an entry's key against a target. */
  private int compare(Transaction tx, int entry, long score, @Nullable KeyView member) {
    int high = tx.get(entry + Blocks.SCORE);
    if (high != (int) (score >> Integer.SIZE)) {
      return high < (int) (score >> Integer.SIZE) ? -1 : 1;
    }
    int order = Integer.compareUnsigned(tx.get(entry + Blocks.SCORE + 1), (int) score);
    if (order != 0) {
      return order;
    }
    return member == null ? 1 : members.compare(tx, tx.get(entry + Blocks.NODE), member);
  }

  int topLevel(Transaction tx) {
    int level = tx.get(NodeLayout.TOP_LEVEL);
    if (level < 0 || level >= maxLevels) {
      throw new SketchDamagedException("an impossible number of levels");
    }
    return level;
  }

  int topBlock(Transaction tx) {
    return blocks.address(topLevel(tx), tx.get(NodeLayout.TOP_BLOCK));
  }

  static int block(Transaction tx, int level) {
    return tx.scratch()[level];
  }

  static int index(Transaction tx, int level) {
    return tx.scratch()[INDICES + level];
  }

  /** Returns the entry that the path goes through at a level. */
  static int entry(Transaction tx, int level) {
    return Blocks.entry(tx, level, block(tx, level), index(tx, level));
  }

  static int node(Transaction tx) {
    return tx.get(entry(tx, 0) + Blocks.NODE);
  }

  static void place(Transaction tx, int level, int block, int index) {
    tx.scratch()[level] = block;
    tx.scratch()[INDICES + level] = index;
  }
}
