package io.shmsketch.frequency;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.counting.HeldKey;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.NodeScan;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.skiplist.SkipListCheck;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The most frequent keys of a stream, in a fixed number of places. Every key above {@code total /
 * capacity} is held, with no probability attached, and each count comes with its maximum error.
 * Writers take turns, so for throughput use {@link #addAll}, with thousands of keys: it sums them
 * first.
 *
 * <p>A machine crash can tear a summary. Opening one that may be torn fails, unless a snapshot
 * restores it.
 */
public final class StreamSummary extends TopKeysSketch {
  private static final Engine.Operation<SpaceSaving> TOTAL =
      (tx, summary, a, b) -> summary.total(tx);
  private static final Engine.Operation<SpaceSaving> FLOOR =
      (tx, summary, a, b) -> summary.floor(tx);

  private static final int READ_ATTEMPTS = 4;

  private final SkipList list;
  private final Engine engine;
  private final SpaceSaving summary;
  private final SummaryWriter writer;
  private final Engine.Operation<KeyView> add;
  private final Engine.Operation<KeyView> estimate;
  private final int capacity;

  /** The keys from a scan, and the fields as they were after it, which therefore bound the rest. */
  private record Contents(List<SpaceSaving.Held> keys, SpaceSaving.Totals totals) {}

  StreamSummary(Attachment attachment, NodeLayout layout) {
    super(attachment);
    this.list = new SkipList(memory, layout, hasher);
    this.engine = list.engine();
    this.summary = new SpaceSaving(list);
    this.writer = new SummaryWriter(summary, this::beforeUpdate);
    this.capacity = layout.capacity();
    this.estimate = (tx, key, a, b) -> summary.estimate(tx, key);
    this.add =
        (tx, key, weight, b) -> {
          summary.add(tx, key, weight, weight);
          return 0;
        };
  }

  /** Returns the spec of a summary of {@code capacity} keys of up to 64 bytes. */
  public static SketchSpec<StreamSummary> spec(int capacity) {
    return spec(capacity, Checks.DEFAULT_MAX_KEY_BYTES);
  }

  /** As {@link #spec(int)}, for keys of up to {@code maxKeyBytes}. */
  public static SketchSpec<StreamSummary> spec(int capacity, int maxKeyBytes) {
    return Spec.of(StreamSummaryLayout.of(capacity, maxKeyBytes));
  }

  @Override
  public long total() {
    return engine.read(TOTAL, summary, 0, 0);
  }

  /** {@inheritDoc} It is certain, and at most {@code total / capacity}. */
  @Override
  public long errorBound() {
    return engine.read(FLOOR, summary, 0, 0);
  }

  @Override
  public Statistics statistics() {
    return statistics(1 - (double) summary.freePlaces() / capacity);
  }

  @Override
  public void merge(Sketch other) {
    Contents source = beforeMerge(other, StreamSummary.class).contents();
    long floor = source.totals().floor();
    long added =
        list.batch(
            0,
            source.keys().size(),
            this::beforeUpdate,
            (tx, i) -> {
              SpaceSaving.Held held = source.keys().get(i);
              long weight = Math.max(0, held.count() - floor); // the shift below supplies the floor
              summary.add(tx, view(held.key()), weight, held.certain());
              return weight;
            });
    long rest = added < 0 ? 0 : Math.max(0, source.totals().total() - added);
    engine.update(
        (tx, target, weight, shift) -> {
          target.shift(tx, weight, shift);
          return 0;
        },
        summary,
        rest,
        Counts.plus(floor, source.totals().shift()));
  }

  @Override
  protected void copyBodyTo(Memory target) {
    Contents source = contents();
    SpaceSaving copy = new SpaceSaving(new SkipList(target, list.layout(), hasher));
    List<SpaceSaving.Held> keys = source.keys();
    copy.list()
        .batch(
            0,
            keys.size() + 1,
            () -> {},
            (tx, i) -> {
              if (i == keys.size()) {
                copy.setTotals(tx, source.totals());
              } else {
                copy.insert(
                    tx, view(keys.get(i).key()), keys.get(i).count(), keys.get(i).certain());
              }
              return 0;
            });
  }

  @Override
  protected void verifyBody() {
    SkipListCheck.run(list);
  }

  @Override
  void addKey(KeyView key, long weight) {
    engine.update(add, key, weight, 0);
  }

  @Override
  long estimateKey(KeyView key) {
    return engine.read(estimate, key, 0, 0);
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    for (int i = group.start(); i < group.start() + group.size(); i++) {
      estimates[i] = estimateKey(group.key(i, maxKeyBytes));
    }
  }

  @Override
  void addTally(Tally tally, KeyGroups keys) {
    writer.add(tally, keys);
  }

  /**
   * Reads down from the highest count in one transaction, unless writers keep getting in the way.
   */
  @Override
  Ranking.Result rank(int most, boolean heavyOnly) {
    Contents[] highest = new Contents[1];
    Engine.Operation<Contents[]> read =
        (tx, result, a, b) -> {
          result[0] = highest(tx, most, heavyOnly);
          return 0;
        };
    Contents contents =
        engine.tryRead(READ_ATTEMPTS, read, highest, 0, 0) == Engine.GAVE_UP
            ? contents()
            : highest[0];
    SpaceSaving.Totals totals = contents.totals();
    Ranking ranking = new Ranking(most, heavyOnly ? totals.total() / capacity : 0);
    for (SpaceSaving.Held held : contents.keys()) {
      long count = Counts.plus(held.count(), totals.shift());
      ranking.offer(new HeldKey(held.key(), Math.min(count, held.certain()), count));
    }
    return ranking.result(
        ranking.picked(), totals.total(), Counts.plus(totals.floor(), totals.shift()));
  }

  /** Reads the keys to list, and one more, which bounds the keys left out. */
  private Contents highest(Transaction tx, int most, boolean heavyOnly) {
    SpaceSaving.Totals totals = summary.totals(tx);
    long tooLow = heavyOnly ? totals.total() / capacity : 0;
    List<SpaceSaving.Held> keys = new ArrayList<>();
    list.finger().seekRank(tx, list.size(tx));
    for (int node;
        keys.size() <= Math.min(most, capacity) && (node = list.finger().previous(tx)) != 0; ) {
      SpaceSaving.Held held = summary.read(tx, node);
      keys.add(held);
      if (Counts.plus(held.count(), totals.shift()) <= tooLow) {
        break;
      }
    }
    return new Contents(keys, totals);
  }

  private Contents contents() {
    Map<ByteBuffer, SpaceSaving.Held> keys = new LinkedHashMap<>(); // the later sighting wins
    NodeScan.run(
        list,
        summary::read,
        some -> some.forEach(held -> keys.put(ByteBuffer.wrap(held.key()), held)));
    SpaceSaving.Totals[] totals = new SpaceSaving.Totals[1];
    engine.read(
        (tx, result, a, b) -> {
          result[0] = summary.totals(tx);
          return 0;
        },
        totals,
        0,
        0);
    return new Contents(List.copyOf(keys.values()), totals[0]);
  }
}
