package io.shmsketch.internal.txn;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.KeyView;

/** Checks a skip list's order, spans, hash and free list. */
public final class SkipListCheck {
  private final SkipList list;
  private final Members members;

  private SkipListCheck(SkipList list) {
    this.list = list;
    this.members = list.members();
  }

  /**
   * Throws {@link SketchDamagedException} at the first fault. If writers leave no quiet moment for
   * one long read, it checks each member's place by itself, which cannot find a leaked node.
   */
  public static void run(SkipList list) {
    SkipListCheck check = new SkipListCheck(list);
    if (list.engine().tryRead(3, (tx, self, a, b) -> self.checkAll(tx), check, 0, 0)
        == Engine.GAVE_UP) {
      NodeScan.run(list, check::checkPlace, places -> {});
    }
  }

  private int checkPlace(Transaction tx, int node) {
    KeyView member = members.view(tx, node);
    int rank = list.seek(tx, list.score(tx, node), member);
    require(list.next(tx, list.found(tx)) == node, "a member is out of order");
    require(list.atRank(tx, rank) == node, "a span is wrong");
    require(list.find(tx, member) == node, "a member is not in its bucket");
    return rank;
  }

  private int checkAll(Transaction tx) {
    int levels = list.layout().levels();
    int[] last = new int[levels];
    int[] lastPlace = new int[levels];
    int place = 0;
    for (int node = list.next(tx, 0); node != 0; node = list.next(tx, node)) {
      members.requireFinite(++place);
      require(node > 0 && node <= list.layout().capacity(), "a link points outside it");
      KeyView member = members.view(tx, node);
      long score = list.score(tx, node);
      require(list.find(tx, member) == node, "a member is not in its bucket");
      require(list.previous(tx, node) == last[0], "a backward link is wrong");
      int order = last[0] == 0 ? -1 : Long.compare(list.score(tx, last[0]), score);
      require(
          (order != 0 ? order : members.compare(tx, last[0], member)) < 0,
          "a member is out of order");
      for (int level = 0; level < list.height(node); level++) {
        checkLink(tx, level, last[level], node, place - lastPlace[level]);
        require(
            tx.getLong(list.entry(level, node) + NodeLayout.SCORE) == score,
            "a score differs between levels");
        last[level] = node;
        lastPlace[level] = place;
      }
    }
    for (int level = 0; level < levels; level++) {
      checkLink(tx, level, last[level], 0, place - lastPlace[level]);
    }
    require(list.previous(tx, 0) == last[0], "a backward link is wrong");
    require(list.size(tx) == place && members.chainedNodes(tx) == place, "its size is wrong");
    int used = members.nodesUsed(tx);
    require(
        members.freeNodes(tx) + place == used && used <= list.layout().capacity(),
        "a node has leaked");
    return place;
  }

  private void checkLink(Transaction tx, int level, int from, int to, int span) {
    int entry = list.entry(level, from);
    require(tx.get(entry + NodeLayout.NEXT) == to, "a level skips a node");
    require(level == 0 || tx.get(entry + NodeLayout.SPAN) == span, "a span is wrong");
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new SketchDamagedException(otherwise);
    }
  }
}
