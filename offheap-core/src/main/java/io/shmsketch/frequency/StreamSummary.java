package io.shmsketch.frequency;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.Attachment;
import io.shmsketch.internal.Checks;
import io.shmsketch.internal.KeyGroups;
import io.shmsketch.internal.KeyView;
import io.shmsketch.internal.Memory;
import io.shmsketch.internal.Spec;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.NodeLayout;
import io.shmsketch.internal.txn.NodeScan;
import io.shmsketch.internal.txn.SkipList;
import io.shmsketch.internal.txn.SkipListCheck;
import io.shmsketch.internal.txn.Transaction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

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

  private final SkipList list;
  private final Engine engine;
  private final SpaceSaving summary;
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
    return statistics(1 - (double) freePlaces() / capacity);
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
  void addBatch(KeyGroups groups, long @Nullable [] weights) {
    groups.requireKeysWithin(maxKeyBytes);
    Tally tally = Tally.start(groups.end() - groups.start());
    while (groups.next()) {
      for (int i = 0; i < groups.size(); i++) {
        int index = groups.start() + i;
        tally.add(groups, index, groups.hashes()[i], weightAt(weights, index));
      }
      boolean last = groups.start() + groups.size() == groups.end();
      if (last || tally.size() > Tally.MAX_KEYS - KeyGroups.MAX_SIZE) {
        commit(tally, groups);
        tally.clear();
      }
    }
  }

  private void commit(Tally tally, KeyGroups keys) {
    for (long free; tally.size() > capacity && (free = freePlaces()) > 0; ) {
      addLast((int) Math.min(free, capacity), tally, keys); // no key is dropped while there is room
    }
    beforeUpdate();
    if (tally.size() > capacity) {
      long dropped =
          engine.tryUpdate(2, (tx, all, a, b) -> dropRareKeys(tx, tally, all), keys, 0, 0);
      if (dropped > 0) {
        tally.removeAbsent(dropped);
      }
    }
    addLast(tally.size(), tally, keys);
  }

  /** Moves entries from the end of the tally into the summary. */
  private void addLast(int count, Tally tally, KeyGroups keys) {
    list.batch(
        tally.size() - count,
        tally.size(),
        this::beforeUpdate,
        (tx, i) -> {
          summary.add(tx, keys.key(tally.index(i), maxKeyBytes), tally.weight(i), tally.weight(i));
          return 0;
        });
    tally.removeLast(count);
  }

  private long freePlaces() {
    return capacity - engine.read(SkipList.SIZE_OF, list, 0, 0);
  }

  /**
   * Accounts at once for the absent keys that would only have evicted each other. Returns the
   * weight of the heaviest that it covers.
   */
  private long dropRareKeys(Transaction tx, Tally tally, KeyGroups keys) {
    for (int i = 0; i < tally.size(); i++) {
      tally.setAbsent(
          i, list.members().find(tx, keys.key(tally.index(i), maxKeyBytes), tally.hash(i)) == 0);
    }
    // Descend to the largest limit whose keys pay for it. Each step keeps fewer keys, so it ends.
    long limit = Long.MAX_VALUE;
    long weight = tally.absentWeight(limit);
    for (int step = 0; weight / capacity < limit; step++) {
      limit = Math.min(weight / capacity, step < 8 ? limit : limit / 2);
      weight = tally.absentWeight(limit);
    }
    if (limit > 0) {
      summary.drop(tx, weight, limit);
    }
    return limit;
  }

  @Override
  Scan scan() {
    Contents contents = contents();
    long shift = contents.totals().shift();
    List<KeyCount> entries = new ArrayList<>();
    for (SpaceSaving.Held held : contents.keys()) {
      long count = Counts.plus(held.count(), shift);
      entries.add(new KeyCount(held.key(), count, count - held.certain()));
    }
    return new Scan(
        entries, contents.totals().total(), Counts.plus(contents.totals().floor(), shift));
  }

  @Override
  long threshold(long total) {
    return total / capacity;
  }

  private Contents contents() {
    Map<byte[], SpaceSaving.Held> keys = new TreeMap<>(Arrays::compare); // the later sighting wins
    NodeScan.run(list, summary::read, some -> some.forEach(held -> keys.put(held.key(), held)));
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
