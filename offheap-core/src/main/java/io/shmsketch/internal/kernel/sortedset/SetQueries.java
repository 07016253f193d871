package io.shmsketch.internal.kernel.sortedset;

import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.NodeScan;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;
import java.util.List;
import java.util.function.Consumer;

/**
 * The queries of a sorted set on a {@link SkipList}. Each is one transaction, and leaves out the
 * {@link Gap}. A score that is a {@code long} is in the form of {@link Scores}.
 */
public final class SetQueries {
  /** No encoded score has this value. */
  private static final long ABSENT = Long.MAX_VALUE;

  private final SkipList list;
  private final Engine engine;
  private final RangeRemoval removal;

  // Bound once, so that running one allocates nothing. Each takes a context and two arguments.
  private final Engine.Operation<KeyView> score = (tx, member, a, b) -> score(tx, member);
  private final Engine.Operation<KeyView> rank =
      (tx, member, reverse, b) -> rank(tx, member, reverse != 0);
  private final Engine.Operation<MemberBuffer> peek =
      (tx, into, highest, b) -> peek(tx, into, highest != 0);
  private static final Engine.Operation<SetQueries> SIZE = (tx, set, a, b) -> set.size(tx);
  private static final Engine.Operation<SetQueries> COUNT =
      (tx, set, from, to) -> set.count(tx, from, to);

  public SetQueries(SkipList list) {
    this.list = list;
    this.engine = list.engine();
    this.removal = new RangeRemoval(list);
  }

  /** Returns a member's score, decoded, or NaN if it is absent. */
  public double score(KeyView member) {
    long found = engine.read(score, member, 0, 0);
    return found == ABSENT ? Double.NaN : Scores.decode(found);
  }

  /** As {@link #score(KeyView)}, for each member of a batch's current group. */
  public void scoreGroup(KeyGroups group, double[] scores) {
    list.prefetch(group);
    for (int i = 0; i < group.size(); i++) {
      scores[group.start() + i] = score(group.key(group.start() + i, group.hashes()[i]));
    }
  }

  /** Returns how many members come before one, or if asked after it, or -1 if it is absent. */
  public long rank(KeyView member, boolean reverse) {
    return engine.read(rank, member, reverse ? 1 : 0, 0);
  }

  public long size() {
    return engine.read(SIZE, this, 0, 0);
  }

  /** Returns whether a member has been added by a put that drops the lowest from a full set. */
  public boolean dropsLowest() {
    return engine.read((tx, set, a, b) -> tx.get(NodeLayout.DROPS_LOWEST), this, 0, 0) != 0;
  }

  /** Counts the scores from {@code from} up to but not including {@code to}. */
  public long count(long from, long to) {
    return engine.read(COUNT, this, from, to);
  }

  /** Copies the lowest or the highest member, or returns false if there is none. */
  public boolean peek(MemberBuffer into, boolean highest) {
    return engine.read(peek, into, highest ? 1 : 0, 0) != 0;
  }

  /** Passes on a copy of every member, a few at a time, while writers go on. */
  void scan(Consumer<List<MemberBuffer>> sink) {
    NodeScan.run(
        list,
        (tx, node) -> isInGap(tx, node) ? null : new MemberBuffer().fill(list, tx, node),
        sink);
  }

  private long score(Transaction tx, KeyView member) {
    int node = list.find(tx, member);
    return node == 0 || isInGap(tx, node) ? ABSENT : list.score(tx, node);
  }

  private boolean isInGap(Transaction tx, int node) {
    long gap = removal.gap(tx);
    return gap != Gap.NONE
        && Gap.contains(gap, list.rank(tx, list.score(tx, node), list.members().view(tx, node)));
  }

  private long rank(Transaction tx, KeyView member, boolean reverse) {
    int node = list.find(tx, member);
    if (node == 0) {
      return -1;
    }
    long gap = removal.gap(tx);
    int position = list.rank(tx, list.score(tx, node), member);
    if (Gap.contains(gap, position)) {
      return -1;
    }
    int before = Gap.rankAt(gap, position);
    return reverse ? list.size(tx) - Gap.length(gap) - 1 - before : before;
  }

  private int size(Transaction tx) {
    return list.size(tx) - Gap.length(removal.gap(tx));
  }

  private long count(Transaction tx, long from, long to) {
    long gap = removal.gap(tx);
    int below = Gap.rankAt(gap, list.rank(tx, from, null));
    return Math.max(0, Gap.rankAt(gap, list.rank(tx, to, null)) - below);
  }

  private long peek(Transaction tx, MemberBuffer into, boolean highest) {
    long gap = removal.gap(tx);
    int size = list.size(tx) - Gap.length(gap);
    if (size == 0) {
      return 0;
    }
    into.fill(list, tx, list.seekNode(tx, Gap.positionOf(gap, highest ? size - 1 : 0)));
    return 1;
  }
}
