package io.shmsketch.internal.kernel.sortedset;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;

/**
 * Removes a range of any size atomically, although one commit can delete only some dozens of
 * members.
 *
 * <ol>
 *   <li>One commit deletes what it can, and records the rest of the range as pending. This is the
 *       moment of the removal. From then on every query leaves out the pending members, which are
 *       the {@link Gap}.
 *   <li>Further commits delete the pending members, and the last one clears the record. Every
 *       update does this before its own work, so none ever meets a gap. A kill therefore leaves
 *       nothing that a query can see, and the next writer finishes the work.
 * </ol>
 *
 * <p>The record holds the range's lowest and highest score. A range of ranks can start or end among
 * equal scores, so it also holds how many members with each of those scores stay. Deleting pending
 * members changes none of the four.
 */
public record RangeRemoval(SkipList list) implements Engine.Backlog {
  private static final int LOWEST_SCORE = NodeLayout.FIRST_FREE_FIELD;
  private static final int HIGHEST_SCORE = LOWEST_SCORE + 2;
  private static final int STAYING_BELOW = HIGHEST_SCORE + 2;

  /** Stored plus 1, so that zero means that no range is pending. */
  private static final int STAYING_ABOVE = STAYING_BELOW + 1;

  /** Returns the pending members. If there are any, this moves the finger. */
  public long gap(Transaction tx) {
    return isPending(tx) ? findGap(tx) : Gap.NONE;
  }

  @Override
  public boolean isPending(Transaction tx) {
    return tx.get(STAYING_ABOVE) != 0;
  }

  /** Step 2. */
  @Override
  public void advance(Transaction tx) {
    if (deleteSome(tx, findGap(tx)) == Gap.NONE) {
      for (int field = LOWEST_SCORE; field <= STAYING_ABOVE; field++) {
        tx.set(field, 0);
      }
    }
  }

  /**
   * Step 1. Returns how many members it removes.
   *
   * @param deleteNow false to only record the range, which makes the transaction short
   */
  int begin(Transaction tx, long range, boolean deleteNow) {
    long rest = deleteNow ? deleteSome(tx, range) : range;
    if (rest != Gap.NONE) {
      long lowest = list.score(tx, list.seekNode(tx, Gap.start(rest)));
      long highest = list.score(tx, list.seekNode(tx, Gap.end(rest) - 1));
      tx.setLong(LOWEST_SCORE, lowest);
      tx.setLong(HIGHEST_SCORE, highest);
      tx.set(STAYING_BELOW, Gap.start(rest) - list.rank(tx, lowest, null));
      tx.set(STAYING_ABOVE, 1 + list.rank(tx, highest + 1, null) - Gap.end(rest));
    }
    return Gap.length(range);
  }

  private long findGap(Transaction tx) {
    int below = tx.get(STAYING_BELOW);
    int above = tx.get(STAYING_ABOVE) - 1;
    if (Math.min(below, above) < 0 || Math.max(below, above) > list.layout().capacity()) {
      throw new SketchDamagedException("an impossible range is being removed");
    }
    return Gap.of(
        list.rank(tx, tx.getLong(LOWEST_SCORE), null) + below,
        list.rank(tx, tx.getLong(HIGHEST_SCORE) + 1, null) - above);
  }

  /** Deletes as much of a range as the transaction has room for, and returns what is left. */
  private long deleteSome(Transaction tx, long range) {
    int start = Gap.start(range);
    int end = Gap.end(range);
    // Going down from the end leaves each block's first entry, whose key the level above repeats,
    // until last.
    for (int most = list.maxWrites(); end > start && tx.hasRoomFor(most); ) {
      list.seekNode(tx, --end);
      list.deleteNext(tx);
    }
    return Gap.of(start, end);
  }
}
