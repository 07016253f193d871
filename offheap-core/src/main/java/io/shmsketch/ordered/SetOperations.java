package io.shmsketch.ordered;

import io.shmsketch.SketchFullException;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;

/** A sorted set's operations as transaction bodies. Scores are in the form of {@link Scores}. */
final class SetOperations {
  /** No encoded score has this value. */
  static final long ABSENT = Long.MAX_VALUE;

  private final SkipList list;

  // Bound once, so that running one allocates nothing. Each takes a context and two arguments.
  final Engine.Operation<KeyView> put =
      (tx, member, score, replace) -> put(tx, member, score, replace != 0);
  final Engine.Operation<KeyView> increment =
      (tx, member, delta, b) -> increment(tx, member, delta);
  final Engine.Operation<KeyView> remove = (tx, member, a, b) -> remove(tx, member);
  final Engine.Operation<KeyView> score = (tx, member, a, b) -> score(tx, member);
  final Engine.Operation<KeyView> rank = (tx, member, a, b) -> rank(tx, member);
  final Engine.Operation<ScoredMember> end =
      (tx, into, last, take) -> end(tx, into, last != 0, take != 0);

  static final Engine.Operation<SkipList> COUNT =
      (tx, list, from, to) -> Math.max(0, list.rank(tx, to, null) - list.rank(tx, from, null));

  SetOperations(SkipList list) {
    this.list = list;
  }

  /** Returns 1 if the member was new. */
  long put(Transaction tx, KeyView member, long score, boolean replace) {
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
  long remove(Transaction tx, KeyView member) {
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

  private long end(Transaction tx, ScoredMember into, boolean last, boolean take) {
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
