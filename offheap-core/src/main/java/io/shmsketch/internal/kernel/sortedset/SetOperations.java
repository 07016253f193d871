package io.shmsketch.internal.kernel.sortedset;

import io.shmsketch.SketchFullException;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.NodeScan;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;
import java.util.Arrays;

/**
 * A sorted set on a {@link SkipList}. Each single operation is one transaction, and a batch shares
 * transactions. A score that is a {@code long} is in the form of {@link Scores}.
 */
public final class SetOperations {
  /** No encoded score has this value. */
  private static final long ABSENT = Long.MAX_VALUE;

  private final SkipList list;
  private final Engine engine;

  // Bound once, so that running one allocates nothing. Each takes a context and two arguments.
  private final Engine.Operation<KeyView> put =
      (tx, member, score, replace) -> put(tx, member, score, replace != 0);
  private final Engine.Operation<KeyView> increment =
      (tx, member, delta, b) -> increment(tx, member, delta);
  private final Engine.Operation<KeyView> remove = (tx, member, a, b) -> remove(tx, member);
  private final Engine.Operation<KeyView> score = (tx, member, a, b) -> score(tx, member);
  private final Engine.Operation<KeyView> rank = (tx, member, a, b) -> rank(tx, member);
  private final Engine.Operation<MemberBuffer> end =
      (tx, into, last, take) -> end(tx, into, last != 0, take != 0);

  private static final Engine.Operation<SkipList> COUNT =
      (tx, list, from, to) -> Math.max(0, list.rank(tx, to, null) - list.rank(tx, from, null));

  public SetOperations(SkipList list) {
    this.list = list;
    this.engine = list.engine();
  }

  /** Adds a member, or if asked replaces its score. Returns whether it is new. */
  public boolean put(KeyView member, long score, boolean replace) {
    return engine.update(put, member, score, replace ? 1 : 0) != 0;
  }

  /** Adds to a member's score, and returns the result. */
  public long increment(KeyView member, long delta) {
    return engine.update(increment, member, delta, 0);
  }

  public boolean remove(KeyView member) {
    return engine.update(remove, member, 0, 0) != 0;
  }

  /** Returns a member's score, decoded, or NaN if it is absent. */
  public double score(KeyView member) {
    long found = engine.read(score, member, 0, 0);
    return found == ABSENT ? Double.NaN : Scores.decode(found);
  }

  /** Returns how many members come before one, or -1 if it is absent. */
  public long rank(KeyView member) {
    return engine.read(rank, member, 0, 0);
  }

  public long size() {
    return engine.read(SkipList.SIZE_OF, list, 0, 0);
  }

  /** Counts the scores from {@code from} up to but not including {@code to}. */
  public long count(long from, long to) {
    return engine.read(COUNT, list, from, to);
  }

  /** Copies the lowest or the highest member, or returns false if there is none. */
  public boolean peek(MemberBuffer into, boolean highest) {
    return engine.read(end, into, highest ? 1 : 0, 0) != 0;
  }

  /** As {@link #peek}, and removes the member. */
  public boolean poll(MemberBuffer into, boolean highest) {
    return engine.update(end, into, highest ? 1 : 0, 1) != 0;
  }

  /** Sets the score of each member, and returns how many were new. A NaN refuses them all. */
  public int putAll(KeyGroups members, double[] scores, Runnable beforeCommit) {
    Arrays.stream(scores, 0, members.end()).forEach(Scores::encode);
    return batch(
        members, beforeCommit, (tx, i) -> put(tx, members.key(i), Scores.encode(scores[i]), true));
  }

  /** Removes each member, and returns how many were present. */
  public int removeAll(KeyGroups members, Runnable beforeCommit) {
    return batch(members, beforeCommit, (tx, i) -> remove(tx, members.key(i)));
  }

  /** Copies every member into an empty set, a few at a time, while writers go on. */
  public void copyTo(SetOperations target) {
    KeyView view = new KeyView();
    NodeScan.run(
        list,
        (tx, node) -> new MemberBuffer().fill(list, tx, node),
        members ->
            target.list.batch(
                0,
                members.size(),
                () -> {},
                (tx, i) -> {
                  MemberBuffer member = members.get(i);
                  view.setStored(member.array(), member.length(), list.hasher());
                  return target.put(tx, view, member.score(), true);
                }));
  }

  private int batch(KeyGroups members, Runnable beforeCommit, Engine.Step step) {
    Engine.Step prefetching =
        (tx, i) -> {
          if (i == members.start() + members.size() && members.next()) {
            list.prefetch(members);
          }
          return step.run(tx, i);
        };
    return (int) list.batch(0, members.end(), beforeCommit, prefetching);
  }

  /** Returns 1 if the member was new. */
  private long put(Transaction tx, KeyView member, long score, boolean replace) {
    int node = list.find(tx, member);
    if (node == 0) {
      insert(tx, member, score);
      return 1;
    }
    if (replace) {
      list.rescore(tx, node, member, score);
    }
    return 0;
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

  private long score(Transaction tx, KeyView member) {
    int node = list.find(tx, member);
    return node == 0 ? ABSENT : list.score(tx, node);
  }

  private long rank(Transaction tx, KeyView member) {
    int node = list.find(tx, member);
    return node == 0 ? -1 : list.rank(tx, list.score(tx, node), member);
  }

  private long end(Transaction tx, MemberBuffer into, boolean last, boolean take) {
    int node = list.seekEnd(tx, last);
    if (node == 0) {
      return 0;
    }
    into.fill(list, tx, node);
    if (take) {
      list.deleteNext(tx);
    }
    return 1;
  }

  private void insert(Transaction tx, KeyView member, long score) {
    if (list.size(tx) >= list.layout().capacity()) {
      throw new SketchFullException(
          "the sorted set is full (capacity %d); remove members, or rebuild it with a larger capacity"
              .formatted(list.layout().capacity()));
    }
    list.insert(tx, member, score);
  }
}
