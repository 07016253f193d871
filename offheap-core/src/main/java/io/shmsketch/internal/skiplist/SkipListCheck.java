package io.shmsketch.internal.skiplist;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;

/**
 * Looks for damage in a {@link SkipList}: members out of order or missing from the hash table,
 * wrong spans, and leaked nodes or blocks. It needs the same little heap at any size.
 */
public final class SkipListCheck {
  private final SkipList list;
  private final Members members;
  private final Finger finger;
  private final int[] blocksSeen = new int[2]; // of level 0, and above
  private int lastNode;

  private SkipListCheck(SkipList list) {
    this.list = list;
    this.members = list.members();
    this.finger = list.finger();
  }

  /**
   * Throws {@link SketchDamagedException} at the first fault. If writers leave no quiet moment for
   * one long read, it checks each member's place by itself, which cannot find a leak.
   */
  public static void run(SkipList list) {
    Engine.Operation<SkipList> whole = (tx, all, a, b) -> new SkipListCheck(all).checkAll(tx);
    if (list.engine().tryRead(3, whole, list, 0, 0) == Engine.GAVE_UP) {
      NodeScan.run(list, new SkipListCheck(list)::checkPlace, places -> {});
    }
  }

  private int checkPlace(Transaction tx, int node) {
    KeyView member = members.view(tx, node);
    int rank = list.rank(tx, list.score(tx, node), member);
    require(finger.next(tx) == node, "a member is out of order");
    finger.seekRank(tx, rank);
    require(finger.next(tx) == node, "a span is wrong");
    require(list.find(tx, member) == node, "a member is not in its bucket");
    return rank;
  }

  private int checkAll(Transaction tx) {
    int top = finger.topLevel(tx);
    int size = checkBlock(tx, top, finger.topBlock(tx), top == 0 ? 0 : 2, 0);
    require(list.size(tx) == size && members.chainedNodes(tx) == size, "its size is wrong");
    require(members.freeNodes(tx) + size == members.nodesUsed(tx), "a node has leaked");
    for (int level = 0; level < blocksSeen.length; level++) {
      require(list.blocks().inUse(tx, level) == blocksSeen[level], "a block has leaked");
    }
    return size;
  }

  /**
   * Returns the number of members under a block.
   *
   * @param key the entry above that should have its least member's key, or 0
   */
  private int checkBlock(Transaction tx, int level, int block, int minEntries, int key) {
    long order = Blocks.order(tx, block);
    require(Blocks.isPermutation(order) && Blocks.count(order) >= minEntries, "a block is wrong");
    blocksSeen[Math.min(level, 1)]++;
    int size = 0;
    for (int index = 0; index < Blocks.count(order); index++) {
      int entry = Blocks.entry(level, block, order, index);
      int span = Blocks.span(tx, level, entry);
      if (level == 0) {
        checkMember(tx, entry, index == 0 && key != 0 ? key : entry);
      } else {
        int child = list.blocks().child(tx, level, entry);
        int under = checkBlock(tx, level - 1, child, Blocks.MIN_ENTRIES, index == 0 ? key : entry);
        require(under == span, "a span is wrong");
      }
      size += span;
    }
    return size;
  }

  /** Members must rise strictly, so no damaged link can lead to one twice. */
  private void checkMember(Transaction tx, int entry, int key) {
    int node = tx.get(entry + Blocks.NODE);
    require(node > 0 && node <= list.layout().capacity(), "a link points outside it");
    KeyView member = members.view(tx, node);
    long score = list.score(tx, node);
    require(list.find(tx, member) == node, "a member is not in its bucket");
    require(
        tx.getLong(entry + Blocks.SCORE) == score
            && tx.getLong(key + Blocks.SCORE) == score
            && tx.get(key + Blocks.NODE) == node,
        "a key differs between levels");
    require(
        lastNode == 0 || list.compare(tx, lastNode, score, member) < 0, "a member is out of order");
    lastNode = node;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new SketchDamagedException(otherwise);
    }
  }
}
