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

  /** Where the scratch space has the second path of {@link #seekMove}. */
  private static final int DESTINATION = 2 * INDICES;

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
    int block = descend(tx, score, member);
    place(tx, 0, block, search(tx, 0, block, Blocks.order(tx, block), score, member));
  }

  /** Goes to just before a member that is in the list, given its node and score. */
  void seekNode(Transaction tx, int node, long score, KeyView member) {
    int block = descend(tx, score, member);
    placeAtNode(tx, block, Blocks.order(tx, block), node, score);
  }

  /**
   * As {@link #seekNode}, and also finds the destination that a new score gives the member. Both
   * searches enter each level together, so that their cache misses overlap. Returns whether they
   * end in different blocks.
   */
  boolean seekMove(Transaction tx, int node, long old, long score, KeyView member) {
    int from = topBlock(tx);
    int to = from;
    for (int level = topLevel(tx); ; level--) {
      long fromOrder = Blocks.order(tx, from);
      long toOrder = Blocks.order(tx, to);
      if (level == 0) {
        placeAtNode(tx, from, fromOrder, node, old);
        place(tx, DESTINATION, to, search(tx, 0, to, toOrder, score, member));
        return from != to;
      }
      from = stepDown(tx, 0, level, from, fromOrder, old, member);
      to = stepDown(tx, DESTINATION, level, to, toOrder, score, member);
    }
  }

  /** Goes to the destination of {@link #seekMove}. No entry on its path may have moved since. */
  void goToDestination(Transaction tx) {
    System.arraycopy(tx.scratch(), DESTINATION, tx.scratch(), 0, DESTINATION);
  }

  /** Sets the path above level 0, and returns the block to which it leads. */
  private int descend(Transaction tx, long score, @Nullable KeyView member) {
    int block = topBlock(tx);
    for (int level = topLevel(tx); level > 0; level--) {
      block = stepDown(tx, 0, level, block, Blocks.order(tx, block), score, member);
    }
    return block;
  }

  /** Sets one level of a path, and returns the block to which it leads. */
  private int stepDown(
      Transaction tx,
      int path,
      int level,
      int block,
      long order,
      long score,
      @Nullable KeyView member) {
    int index = search(tx, level, block, order, score, member) - 1;
    place(tx, path + level, block, index);
    return blocks.child(tx, level, Blocks.entry(level, block, order, index));
  }

  /** Knowing an entry by its node spares reading the members that share its score. */
  private static void placeAtNode(Transaction tx, int block, long order, int node, long score) {
    for (int index = 0; index < Blocks.count(order); index++) {
      int entry = Blocks.entry(0, block, order, index);
      if (tx.get(entry + Blocks.NODE) == node && tx.getLong(entry + Blocks.SCORE) == score) {
        place(tx, 0, block, index);
        return;
      }
    }
    throw new SketchDamagedException("a member is out of order");
  }

  /** Returns how many of a block's entries come before a target. */
  private int search(
      Transaction tx, int level, int block, long order, long score, @Nullable KeyView member) {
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
    return low;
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
