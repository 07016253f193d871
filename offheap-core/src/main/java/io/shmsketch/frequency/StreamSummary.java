package io.shmsketch.frequency;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.counting.Tally;
import io.shmsketch.internal.kernel.summary.SpaceSaving;
import io.shmsketch.internal.kernel.summary.SummaryCopies;
import io.shmsketch.internal.kernel.summary.SummaryReport;
import io.shmsketch.internal.kernel.summary.SummaryWriter;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.skiplist.SkipListCheck;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;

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
  private final SummaryWriter writer;
  private final Engine.Operation<KeyView> add;
  private final Engine.Operation<KeyView> estimate;
  private final int capacity;

  StreamSummary(Attachment attachment, NodeLayout layout) {
    super(attachment);
    this.list = new SkipList(memory, Header.BYTES, layout, hasher, this::beforeUpdate);
    this.engine = list.engine();
    this.summary = new SpaceSaving(list);
    this.writer = new SummaryWriter(summary);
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

  /**
   * {@inheritDoc} It is certain, and at most {@code total / capacity}. After a resize to a larger
   * capacity, the weight that came before it counts at the old capacity.
   */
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
    SummaryCopies.merge(beforeMerge(other, StreamSummary.class).summary, summary);
  }

  @Override
  protected void copyBodyTo(Memory target) {
    SummaryCopies.copy(
        summary, new SpaceSaving(new SkipList(target, Header.BYTES, list.layout(), hasher)));
  }

  @Override
  protected void freezeForCopy() {
    engine.freeze();
  }

  @Override
  protected void copyEntriesTo(Sketch target) {
    SummaryCopies.copy(summary, ((StreamSummary) target).summary);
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
      estimates[i] = estimateKey(group.key(i, group.hashes()[i - group.start()]));
    }
  }

  /**
   * Adds all of a tally or none of it. A tally mixes the keys of its part of the batch, so if only
   * some of it went in, no count of applied keys could tell the caller where to go on.
   */
  @Override
  void addTally(Tally tally, KeyGroups keys) {
    int entries = tally.size();
    try {
      writer.add(tally, keys);
    } catch (SketchRetiredException e) {
      if (tally.size() == entries || !addRestToSuccessor(tally, keys)) {
        throw e;
      }
    }
  }

  /** The tally suits the successor unless that was replaced in turn, which discards it anyway. */
  private boolean addRestToSuccessor(Tally tally, KeyGroups keys) {
    return finishInSuccessor(
        successor -> {
          if (successor instanceof StreamSummary next
              && next.spec.seed() == spec.seed()
              && next.spec.maxKeyBytes() == spec.maxKeyBytes()
              && next.spec.keyType() == spec.keyType()) {
            try {
              next.writer.add(tally, keys);
            } catch (SketchRetiredException again) {
              next.addRestToSuccessor(tally, keys);
            }
          }
        });
  }

  @Override
  Ranking.Result rank(int most, boolean heavyOnly) {
    return SummaryReport.of(summary, most, heavyOnly);
  }
}
