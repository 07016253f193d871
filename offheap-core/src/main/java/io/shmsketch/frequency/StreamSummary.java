package io.shmsketch.frequency;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.counting.Tally;
import io.shmsketch.internal.kernel.summary.SpaceSaving;
import io.shmsketch.internal.kernel.summary.Summary;
import io.shmsketch.internal.kernel.summary.SummaryCopies;
import io.shmsketch.internal.kernel.summary.SummaryReader;
import io.shmsketch.internal.kernel.summary.SummaryReport;
import io.shmsketch.internal.kernel.summary.SummaryShape;
import io.shmsketch.internal.kernel.summary.SummaryWriter;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.legacy.OrderedSummary;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.util.function.Consumer;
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
  private final SummaryShape shape;
  private final Summary summary;
  private final @Nullable SpaceSaving writer;

  /** A single writer keeps its own view of a key, which spares each add the borrowing of one. */
  private final @Nullable KeyView ownKey;

  StreamSummary(Attachment attachment, SummaryShape shape) {
    super(attachment);
    this.shape = shape;
    this.ownKey = memory.seat() == null ? null : new KeyView();
    if (attachment.header().isOutdated()) {
      this.summary = new OrderedSummary(memory, body, shape, hasher);
      this.writer = null;
    } else {
      this.summary = new SummaryReader(memory, body, shape, hasher);
      this.writer = new SpaceSaving(memory, body, shape, this::beforeUpdate);
    }
  }

  /** Returns the spec of a summary that reports up to {@code capacity} keys of up to 64 bytes. */
  public static SketchSpec<StreamSummary> spec(int capacity) {
    return spec(capacity, Checks.DEFAULT_MAX_KEY_BYTES);
  }

  /** As {@link #spec(int)}, for keys of up to {@code maxKeyBytes}. */
  public static SketchSpec<StreamSummary> spec(int capacity, int maxKeyBytes) {
    return Spec.of(StreamSummaryLayout.of(capacity, maxKeyBytes));
  }

  @Override
  public long total() {
    return now().summary.total();
  }

  /**
   * {@inheritDoc} It is certain, and at most {@code total / capacity}. After a resize to a larger
   * capacity, the weight that came before it counts at the old capacity.
   */
  @Override
  public long errorBound() {
    return now().summary.errorBound();
  }

  @Override
  public Statistics statistics() {
    return statistics(
        scan(
            (StreamSummary now) ->
                Math.min(1, (double) now.summary.size() / now.shape.capacity())));
  }

  @Override
  public void merge(Sketch other) {
    beforeMerge(other, StreamSummary.class)
        .scan(
            (StreamSummary source) ->
                new SummaryCopies(source.summary, hasher).merge(this::update));
  }

  @Override
  protected void copyBodyTo(Memory target, long targetBody) {
    SpaceSaving copy = new SpaceSaving(target, targetBody, shape, () -> {});
    new SummaryCopies(summary, hasher).copyTo(copy);
  }

  @Override
  protected boolean isResizable() {
    return true;
  }

  @Override
  protected void freezeForCopy() {
    writable().freeze();
  }

  @Override
  protected void copyEntriesTo(Sketch target) {
    StreamSummary copy = (StreamSummary) target;
    new SummaryCopies(summary, copy.hasher).copyTo(copy.writable());
  }

  @Override
  protected void verifyBody() {
    summary.verify();
  }

  @Override
  public void add(long key, long weight) {
    if (ownKey == null) {
      super.add(key, weight);
      return;
    }
    long hash = hasher.hash(key);
    Checks.weight(weight);
    StreamSummary now = forUpdate();
    now.addKey(ownKey.set(key, hash), weight);
  }

  @Override
  void addKey(KeyView key, long weight) {
    for (StreamSummary now = this; ; now = forUpdate()) {
      try {
        now.writable().add(key, weight, weight);
        return;
      } catch (SketchRetiredException overtaken) {
        // It was not committed, so it is made again once the rebuild has ended.
      }
    }
  }

  @Override
  long estimateKey(KeyView key) {
    return now().summary.estimate(key);
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    for (int i = group.start(); i < group.start() + group.size(); i++) {
      estimates[i] = estimateKey(group.key(i, group.hashes()[i - group.start()]));
    }
  }

  /** A tally forgets each key that has gone in, so after a rebuild it goes on with the rest. */
  @Override
  void addTally(Tally tally, KeyGroups keys) {
    update(target -> SummaryWriter.add(target, tally, keys));
  }

  @Override
  Ranking.Result rank(int most, boolean heavyOnly) {
    return scan((StreamSummary now) -> SummaryReport.of(now.summary, most, heavyOnly));
  }

  /** Makes an update, and again in the new file if a rebuild overtakes it. */
  private void update(Consumer<SpaceSaving> update) {
    while (true) {
      StreamSummary now = forUpdate();
      try {
        update.accept(now.writable());
        return;
      } catch (SketchRetiredException overtaken) {
        // The next round says whether the summary is retired for good.
      }
    }
  }

  private StreamSummary now() {
    return current();
  }

  /** A store migrates a file before it gives out a writer, but a caller's buffer cannot grow. */
  private SpaceSaving writable() {
    if (writer != null) {
      return writer;
    }
    throw new UnsupportedOperationException(
        "this buffer holds a stream-summary of release 1, which can only be read; format a buffer of spec().sizeInBytes() bytes, and merge this summary into that one");
  }
}
