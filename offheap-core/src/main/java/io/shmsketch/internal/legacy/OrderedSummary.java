package io.shmsketch.internal.legacy;

import io.shmsketch.Sketch;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.summary.Summary;
import io.shmsketch.internal.kernel.summary.SummaryShape;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.NodeScan;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.skiplist.SkipListCheck;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;

/** Reads a summary of layout version 1, which is a skip list whose scores are the counts. */
public final class OrderedSummary implements Summary {
  private static final int TOTAL = NodeLayout.FIRST_FREE_FIELD;
  private static final int FLOOR = TOTAL + 2;
  private static final int SHIFT = FLOOR + 2;

  private final SkipList list;
  private final Engine.Operation<KeyView> estimate;

  public OrderedSummary(Memory memory, long body, SummaryShape shape, KeyHasher hasher) {
    SkipList nodes = new SkipList(memory, body, nodes(shape), hasher);
    this.list = nodes;
    this.estimate = (tx, key, a, b) -> estimate(tx, nodes, key);
  }

  /** Returns the old layout, whose header lacks the last parameter, the number of places. */
  public static <T extends Sketch> Layout<T> layout(
      Layout<T> upgraded, SummaryShape shape, Function<Attachment, T> reader) {
    return new OldLayout<>(
        upgraded, 1, upgraded.parameters().subList(0, 2), nodes(shape).bytes(), false, reader);
  }

  /** A record's two extra words are the certain weight. */
  private static NodeLayout nodes(SummaryShape shape) {
    return NodeLayout.of(shape.capacity(), shape.maxKeyBytes(), 2);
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
