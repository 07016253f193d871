package io.shmsketch.internal.kernel.sortedset;

import io.shmsketch.SketchFullException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;
import java.util.List;

/**
 * The updates of a sorted set on a {@link SkipList}. Each single one takes effect in one
 * transaction, and a batch shares transactions. The engine first finishes any pending {@link
 * RangeRemoval}, so the code here never meets a {@link Gap}. A score that is a {@code long} is in
 * the form of {@link Scores}.
 */
public final class SetUpdates {
  private final SkipList list;
  private final RangeRemoval removal;
  private final Engine engine;

  // Bound once, so that running one allocates nothing. Each takes a context and two arguments.
  private final Engine.Operation<KeyView> put =
      (tx, member, score, flags) -> put(tx, member, score, (int) flags);
  private final Engine.Operation<KeyView> increment =
      (tx, member, delta, b) -> increment(tx, member, delta);
  private final Engine.Operation<KeyView> remove = (tx, member, a, b) -> remove(tx, member);
  private final Engine.Operation<MemberBuffer> poll =
      (tx, into, highest, maxScore) -> poll(tx, into, highest != 0, maxScore);
  private final Engine.Operation<Boolean> removeScores = this::removeScores;
  private final Engine.Operation<Boolean> removeRanks = this::removeRanks;

  public SetUpdates(SkipList list) {
    this.list = list;
    this.removal = new RangeRemoval(list);
    this.engine = list.engine().with(removal);
  }

  /**
   * Sets a member's score if the {@link PutFlags} allow it, and returns whether they did. With no
   * flags, returns whether the member is new.
   */
  public boolean put(KeyView member, long score, int flags) {
    return engine.update(put, member, score, flags) != 0;
  }

  /** Adds to a member's score, and returns the result. */
  public long increment(KeyView member, long delta) {
    return engine.update(increment, member, delta, 0);
  }

  public boolean remove(KeyView member) {
    return engine.update(remove, member, 0, 0) != 0;
  }

  /** Takes the lowest or the highest member, if there is one and it is within {@code maxScore}. */
  public boolean poll(MemberBuffer into, boolean highest, long maxScore) {
    return engine.update(poll, into, highest ? 1 : 0, maxScore) != 0;
  }

  /** Removes the scores from {@code from} up to but not including {@code to}. Returns how many. */
  public long removeByScore(long from, long to) {
    return removeRange(removeScores, from, to);
  }

  /** As {@link #removeByScore}, for ranks. */
  public long removeByRank(long from, long to) {
    return removeRange(removeRanks, from, to);
  }

  /** Puts each member that is left, and sums how many of the puts were true. */
  public void putAll(KeyGroups members, double[] scores, int flags, Engine.Progress progress) {
    batch(members, progress, (tx, i) -> put(tx, members.key(i), Scores.encode(scores[i]), flags));
  }

  /** Takes in all that another set holds, while that set's writers go on. */
  public void copyFrom(SetQueries source) {
    source.scan(this::putAll);
    if (source.dropsLowest()) {
      engine.update((tx, set, a, b) -> markDropsLowest(tx), this, 0, 0);
    }
  }

  private void putAll(List<MemberBuffer> members) {
    KeyView view = new KeyView();
    Engine.Step step =
        (tx, i) -> {
          MemberBuffer member = members.get(i);
          view.setStored(member.array(), member.length(), list.hasher());
          return put(tx, view, member.score(), PutFlags.NONE);
        };
    engine.batch(new Engine.Progress(), members.size(), list.maxWrites(), step);
  }

  /** Removes each member that is left, and sums how many were present. */
  public void removeAll(KeyGroups members, Engine.Progress progress) {
    batch(members, progress, (tx, i) -> remove(tx, members.key(i)));
  }

  private void batch(KeyGroups members, Engine.Progress progress, Engine.Step step) {
    Engine.Step prefetching =
        (tx, i) -> {
          if (i == members.start() + members.size() && members.next()) {
            list.prefetch(members);
          }
          return step.run(tx, i);
        };
    engine.batch(progress, members.end(), list.maxWrites(), prefetching);
  }

  private long removeRange(Engine.Operation<Boolean> begin, long from, long to) {
    long removed = engine.tryUpdate(1, begin, true, from, to);
    if (removed == Engine.GAVE_UP) { // A long transaction keeps losing to short ones.
      removed = engine.update(begin, false, from, to);
    }
    try {
      engine.finishBacklog();
    } catch (SketchRetiredException e) {
      // The removal was committed first, so every reader and every copy has it.
    }
    return removed;
  }

  private long removeScores(Transaction tx, boolean deleteNow, long from, long to) {
    long range = Gap.of(list.rank(tx, from, null), list.rank(tx, to, null));
    return removal.begin(tx, range, deleteNow);
  }

  private long removeRanks(Transaction tx, boolean deleteNow, long from, long to) {
    int size = list.size(tx);
    long range = Gap.of((int) Math.min(from, size), (int) Math.min(to, size));
    return removal.begin(tx, range, deleteNow);
  }

  private long put(Transaction tx, KeyView member, long score, int flags) {
    int node = list.find(tx, member);
    if (node != 0) {
      if (!PutFlags.allowsChange(flags, list.score(tx, node), score)) {
        return 0;
      }
      list.rescore(tx, node, member, score);
      return flags == PutFlags.NONE ? 0 : 1;
    }
    if (PutFlags.has(flags, PutFlags.IF_PRESENT)) {
      return 0;
    }
    if (PutFlags.has(flags, PutFlags.DROP_LOWEST)) {
      if (isFull(tx)) {
        if (list.compare(tx, list.seekNode(tx, 0), score, member) > 0) {
          return 0;
        }
        list.deleteNext(tx);
      }
      markDropsLowest(tx);
    }
    insert(tx, member, score);
    return 1;
  }

  /** Returns 1 if the member was present. */
  private long remove(Transaction tx, KeyView member) {
    int node = list.find(tx, member);
    if (node == 0) {
      return 0;
    }
    list.seek(tx, node, member);
    list.deleteNext(tx);
    return 1;
  }

  private long increment(Transaction tx, KeyView member, long delta) {
    int node = list.find(tx, member);
    if (node == 0) {
      insert(tx, member, delta);
      return delta;
    }
    double old = Scores.decode(list.score(tx, node));
    long sum = Scores.encode(old + Scores.decode(delta));
    list.rescore(tx, node, member, sum);
    return sum;
  }

  private long poll(Transaction tx, MemberBuffer into, boolean highest, long maxScore) {
    int size = list.size(tx);
    int node = size == 0 ? 0 : list.seekNode(tx, highest ? size - 1 : 0);
    if (node == 0 || list.score(tx, node) > maxScore) {
      return 0;
    }
    into.fill(list, tx, node);
    list.deleteNext(tx);
    return 1;
  }

  private static long markDropsLowest(Transaction tx) {
    tx.set(NodeLayout.DROPS_LOWEST, 1);
    return 0;
  }

  private boolean isFull(Transaction tx) {
    return list.size(tx) >= list.layout().capacity();
  }

  private void insert(Transaction tx, KeyView member, long score) {
    if (isFull(tx)) {
      throw new SketchFullException(
          "the sorted set is full (capacity %d); remove members, or resize it"
              .formatted(list.layout().capacity()));
    }
    list.insert(tx, member, score);
  }
}
