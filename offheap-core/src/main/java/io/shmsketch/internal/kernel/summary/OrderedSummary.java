package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.NodeScan;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.skiplist.SkipListCheck;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/** Reads a summary of layout version 1, which is a skip list whose scores are the counts. */
public final class OrderedSummary implements Summary {
  private static final int TOTAL = NodeLayout.FIRST_FREE_FIELD;
  private static final int FLOOR = TOTAL + 2;
  private static final int SHIFT = FLOOR + 2;

  private final SkipList list;
  private final Engine.Operation<KeyView> estimate;

  public OrderedSummary(SkipList list) {
    this.list = list;
    this.estimate = (tx, key, a, b) -> estimate(tx, list, key);
  }

  /** Returns the layout of the list. A record's two extra words are the certain weight. */
  public static NodeLayout nodes(long capacity, long maxKeyBytes) {
    return NodeLayout.of(capacity, maxKeyBytes, 2);
  }

  @Override
  public int capacity() {
    return list.layout().capacity();
  }

  @Override
  public int size() {
    return (int) list.engine().read(SkipList.SIZE_OF, list, 0, 0);
  }

  @Override
  public long total() {
    return field(TOTAL);
  }

  @Override
  public long errorBound() {
    return Counts.plus(field(FLOOR), field(SHIFT));
  }

  @Override
  public Totals totals() {
    long floor = field(FLOOR);
    long shift = field(SHIFT);
    return new Totals(total(), floor, shift);
  }

  private long field(int address) {
    return list.engine().read((tx, all, at, b) -> tx.getLong((int) at), list, address, 0);
  }

  @Override
  public long estimate(KeyView key) {
    return list.engine().read(estimate, key, 0, 0);
  }

  private static long estimate(Transaction tx, SkipList list, KeyView key) {
    int node = list.find(tx, key);
    return Counts.plus(node == 0 ? tx.getLong(FLOOR) : list.score(tx, node), tx.getLong(SHIFT));
  }

  @Override
  public void scan(LongPredicate wanted, Consumer<Held> sink) {
    NodeScan.run(
        list,
        (tx, node) -> wanted.test(list.score(tx, node)) ? read(tx, node) : null,
        some -> some.forEach(sink));
  }

  private Held read(Transaction tx, int node) {
    return new Held(
        list.members().copy(tx, node),
        list.score(tx, node),
        tx.getLong(list.members().extra(node)));
  }

  @Override
  public void verify() {
    SkipListCheck.run(list);
  }
}
