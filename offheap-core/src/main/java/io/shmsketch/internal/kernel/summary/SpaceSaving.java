package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.txn.Transaction;

/**
 * The Space-Saving algorithm of Metwally, Agrawal and El Abbadi, as transaction bodies on a skip
 * list ordered by count. There is a fixed number of places, and a new key takes the place of the
 * one with the least count.
 *
 * <p>The paper bounds the keys that are not held by the least count. This keeps that bound in a
 * field, the floor, which lets a batch drop many rare keys in one step. A second field, the shift,
 * is added to the floor and to every count when they are read, which lets a merge raise them all in
 * one step. Each key also records the weight that is certainly its own.
 *
 * <p>The invariant is that the sum over all places of max(count, floor) + shift is at most the
 * total. So no key that is not held has more than total / capacity. A copy into more places keeps
 * the floor, since nothing is known of the keys that were dropped. Each added place counts as that
 * floor, and so the sum may pass the total by that much.
 */
public record SpaceSaving(SkipList list) {
  /** A record's extra words are the certain weight. */
  public static final int EXTRA_WORDS = 2;

  private static final int TOTAL = NodeLayout.FIRST_FREE_FIELD;
  private static final int FLOOR = TOTAL + 2;
  private static final int SHIFT = FLOOR + 2;

  /** A key as stored: its count lacks the shift. */
  @SuppressWarnings("ArrayRecordComponent") // never compared or changed
  record Held(byte[] key, long count, long certain) {}

  /** The fields, read together. */
  record Totals(long total, long floor, long shift) {}

  /** Adds weight to a key, of which {@code certain} is surely its own. */
  public void add(Transaction tx, KeyView key, long weight, long certain) {
    if (weight == 0) {
      return;
    }
    increase(tx, TOTAL, weight);
    int node = list.find(tx, key);
    if (node != 0) {
      list.rescore(tx, node, key, Counts.plus(list.score(tx, node), weight));
      increase(tx, list.members().extra(node), certain);
      return;
    }
    makeRoom(tx);
    insert(tx, key, Counts.plus(tx.getLong(FLOOR), weight), certain);
  }

  /**
   * Counts absent keys, none heavier than {@code heaviest}, without holding them. Their weight must
   * be at least {@code heaviest} times the capacity, to pay for the higher floor.
   */
  void drop(Transaction tx, long weight, long heaviest) {
    increase(tx, TOTAL, weight);
    increase(tx, FLOOR, heaviest);
  }

  /** Raises every estimate, for the keys that a merged summary may have dropped. */
  void shift(Transaction tx, long weight, long shift) {
    increase(tx, TOTAL, weight);
    increase(tx, SHIFT, shift);
  }

  public long estimate(Transaction tx, KeyView key) {
    int node = list.find(tx, key);
    return node == 0 ? floor(tx) : Counts.plus(list.score(tx, node), tx.getLong(SHIFT));
  }

  int capacity() {
    return list.layout().capacity();
  }

  public int freePlaces() {
    return capacity() - (int) list.engine().read(SkipList.SIZE_OF, list, 0, 0);
  }

  public long total(Transaction tx) {
    return tx.getLong(TOTAL);
  }

  public long floor(Transaction tx) {
    return Counts.plus(tx.getLong(FLOOR), tx.getLong(SHIFT));
  }

  Held read(Transaction tx, int node) {
    return new Held(
        list.members().copy(tx, node),
        list.score(tx, node),
        tx.getLong(list.members().extra(node)));
  }

  Totals totals(Transaction tx) {
    return new Totals(total(tx), tx.getLong(FLOOR), tx.getLong(SHIFT));
  }

  /** Reads the totals in a transaction of their own. */
  Totals totals() {
    Totals[] totals = new Totals[1];
    list.engine()
        .read(
            (tx, result, a, b) -> {
              result[0] = totals(tx);
              return 0;
            },
            totals,
            0,
            0);
    return totals[0];
  }

  /** Takes the totals of the summary whose keys have been {@linkplain #put put} into this one. */
  void takeOver(Transaction tx, Totals totals) {
    tx.setLong(TOTAL, totals.total());
    raiseFloor(tx, totals.floor());
    tx.setLong(SHIFT, totals.shift());
  }

  /** Gives a key these counts. If there is no room, it or the least key goes under the floor. */
  void put(Transaction tx, KeyView key, long count, long certain) {
    int node = list.find(tx, key);
    if (node != 0) {
      list.rescore(tx, node, key, count);
      tx.setLong(list.members().extra(node), certain);
    } else if (isFull(tx) && count <= leastCount(tx)) {
      raiseFloor(tx, count);
    } else {
      makeRoom(tx);
      insert(tx, key, count, certain);
    }
  }

  private void makeRoom(Transaction tx) {
    if (isFull(tx)) {
      raiseFloor(tx, leastCount(tx));
      list.deleteNext(tx);
    }
  }

  private boolean isFull(Transaction tx) {
    return list.size(tx) >= capacity();
  }

  /** This also puts the finger before the key that has it. */
  private long leastCount(Transaction tx) {
    return list.score(tx, list.seekNode(tx, 0));
  }

  private static void raiseFloor(Transaction tx, long count) {
    tx.setLong(FLOOR, Math.max(tx.getLong(FLOOR), count));
  }

  private void insert(Transaction tx, KeyView key, long count, long certain) {
    tx.setLong(list.members().extra(list.insert(tx, key, count)), certain);
  }

  private static void increase(Transaction tx, int address, long amount) {
    tx.setLong(address, Counts.plus(tx.getLong(address), amount));
  }
}
