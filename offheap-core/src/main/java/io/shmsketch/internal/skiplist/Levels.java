package io.shmsketch.internal.skiplist;

import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.txn.Transaction;

/**
 * Adds and removes the entries of a {@link SkipList}, as a B+-tree does: it splits a full block,
 * and refills one that is under half full from its neighbour. Above level 0, every entry but a
 * block's first has the key of the least member under it. Each also has a span, which is the number
 * of members under it, so that a rank takes one descent.
 */
record Levels(Blocks blocks, Finger finger) {

  /** Adds the entry of a member that has none. */
  void link(Transaction tx, int node, long score, KeyView member) {
    finger.seek(tx, score, member);
    linkAtFinger(tx, node, score, member);
  }

  /** Moves a member's entry from one score to another. */
  void rescore(Transaction tx, int node, long old, long score, KeyView member) {
    boolean leavesBlock = finger.seekMove(tx, node, old, score, member);
    if (!leavesBlock && rescoreInPlace(tx, old, score)) {
      return;
    }
    // Unlinking changes another block's path only through a key above, or a refill.
    boolean destinationHolds =
        leavesBlock
            && Finger.index(tx, 0) > 0
            && Blocks.count(tx, Finger.block(tx, 0)) > Blocks.MIN_ENTRIES;
    unlink(tx);
    if (destinationHolds) {
      finger.goToDestination(tx);
    } else {
      finger.seek(tx, score, member);
    }
    linkAtFinger(tx, node, score, member);
  }

  private void linkAtFinger(Transaction tx, int node, long score, KeyView member) {
    int full = 0;
    while (full <= finger.topLevel(tx)
        && Blocks.count(tx, Finger.block(tx, full)) == Blocks.MAX_ENTRIES) {
      full++;
    }
    while (full > 0) { // from the top down, so that each split finds room above it
      split(tx, --full);
      finger.seek(tx, score, member);
    }
    int entry = Blocks.open(tx, 0, Finger.block(tx, 0), Finger.index(tx, 0));
    tx.setLong(entry + Blocks.SCORE, score);
    tx.set(entry + Blocks.NODE, node);
    addToSpans(tx, 1);
  }

  /**
   * Changes the score of the entry after the finger, if that moves it past no other in its block.
   */
  private boolean rescoreInPlace(Transaction tx, long old, long score) {
    int block = Finger.block(tx, 0);
    int index = Finger.index(tx, 0);
    int neighbour = score > old ? index + 1 : index - 1;
    if (index == 0 || neighbour >= Blocks.count(tx, block)) { // it has a key above, or may pass one
      return false;
    }
    long limit = tx.getLong(Blocks.entry(tx, 0, block, neighbour) + Blocks.SCORE);
    boolean stays = score > old ? score < limit : score > limit;
    if (stays) {
      tx.setLong(Finger.entry(tx, 0) + Blocks.SCORE, score);
    }
    return stays;
  }

  /** Removes the entry after the finger. */
  void unlink(Transaction tx) {
    Blocks.close(tx, Finger.block(tx, 0), Finger.index(tx, 0));
    addToSpans(tx, -1);

    int top = finger.topLevel(tx);
    int keyed = 0; // the one level above that has this key, if it was first in its block
    while (keyed <= top && Finger.index(tx, keyed) == 0) {
      keyed++;
    }
    if (keyed > 0 && keyed <= top) {
      copy(tx, Finger.entry(tx, 0), Finger.entry(tx, keyed), Blocks.KEY_WORDS);
    }

    int level = 0;
    while (level < top && Blocks.count(tx, Finger.block(tx, level)) < Blocks.MIN_ENTRIES) {
      refill(tx, level++);
    }
    if (level > 0 && Blocks.count(tx, Finger.block(tx, top)) == 1) {
      int only = tx.get(Blocks.entry(tx, top, Finger.block(tx, top), 0) + Blocks.CHILD);
      blocks.free(tx, top, tx.get(NodeLayout.TOP_BLOCK));
      setTop(tx, top - 1, only);
    }
  }

  private void addToSpans(Transaction tx, int members) {
    tx.add(NodeLayout.SIZE, members);
    for (int level = finger.topLevel(tx); level > 0; level--) {
      tx.add(Finger.entry(tx, level) + Blocks.SPAN, members);
    }
  }

  /** Gives the finger's block at a level an empty neighbour, and half its entries. */
  private void split(Transaction tx, int level) {
    int above = level + 1;
    if (level == finger.topLevel(tx)) {
      int top = blocks.take(tx, above);
      Finger.place(tx, above, blocks.address(above, top), 0);
      addChild(tx, above, 0, tx.get(NodeLayout.TOP_BLOCK), tx.get(NodeLayout.SIZE));
      setTop(tx, above, top);
    }
    int index = Finger.index(tx, above);
    addChild(tx, above, index + 1, blocks.take(tx, level), 0);
    transfer(tx, level, index, Blocks.MIN_ENTRIES);
  }

  private static void addChild(Transaction tx, int level, int index, int child, int span) {
    int entry = Blocks.open(tx, level, Finger.block(tx, level), index);
    tx.set(entry + Blocks.CHILD, child);
    tx.set(entry + Blocks.SPAN, span);
  }

  /** Joins the finger's block at a level with a neighbour, or evens the two out. */
  private void refill(Transaction tx, int level) {
    int index = Math.max(0, Finger.index(tx, level + 1) - 1);
    int left = Blocks.count(tx, blocks.child(tx, level + 1, entryAbove(tx, level, index)));
    int right = Blocks.count(tx, blocks.child(tx, level + 1, entryAbove(tx, level, index + 1)));
    transfer(tx, level, index, left + right < Blocks.MAX_ENTRIES ? -right : (left - right) / 2);
  }

  /**
   * Moves entries between two blocks of a level, which are at {@code index} and the next in the
   * finger's block above: rightwards, or leftwards if the number is negative. Frees the right one
   * if that empties it.
   */
  private void transfer(Transaction tx, int level, int index, int entries) {
    int leftLink = entryAbove(tx, level, index);
    int rightLink = entryAbove(tx, level, index + 1);
    int left = blocks.child(tx, level + 1, leftLink);
    int right = blocks.child(tx, level + 1, rightLink);
    if (level > 0 && Blocks.count(tx, right) > 0) { // its first entry will need a key
      copy(tx, rightLink, Blocks.entry(tx, level, right, 0), Blocks.KEY_WORDS);
    }
    int members = 0;
    for (int moved = 0; moved < Math.abs(entries); moved++) {
      int end = Blocks.count(tx, left);
      members +=
          entries > 0
              ? move(tx, level, left, end - 1, right, 0)
              : -move(tx, level, right, 0, left, end);
    }
    tx.add(leftLink + Blocks.SPAN, -members);
    if (Blocks.count(tx, right) > 0) {
      tx.add(rightLink + Blocks.SPAN, members);
      copy(tx, Blocks.entry(tx, level, right, 0), rightLink, Blocks.KEY_WORDS);
    } else {
      blocks.free(tx, level, tx.get(rightLink + Blocks.CHILD));
      Blocks.close(tx, Finger.block(tx, level + 1), index + 1);
    }
  }

  /** Moves one entry, and returns its span. */
  private static int move(Transaction tx, int level, int from, int fromIndex, int to, int toIndex) {
    int entry = Blocks.entry(tx, level, from, fromIndex);
    Blocks.close(tx, from, fromIndex);
    copy(tx, entry, Blocks.open(tx, level, to, toIndex), Blocks.entryWords(level));
    return Blocks.span(tx, level, entry);
  }

  private static int entryAbove(Transaction tx, int level, int index) {
    return Blocks.entry(tx, level + 1, Finger.block(tx, level + 1), index);
  }

  private static void setTop(Transaction tx, int level, int block) {
    tx.set(NodeLayout.TOP_LEVEL, level);
    tx.set(NodeLayout.TOP_BLOCK, block);
  }

  private static void copy(Transaction tx, int from, int to, int words) {
    for (int word = 0; word < words; word++) {
      tx.set(to + word, tx.get(from + word));
    }
  }
}
