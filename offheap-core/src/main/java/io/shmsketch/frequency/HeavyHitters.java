package io.shmsketch.frequency;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.counting.StripedTotal;
import io.shmsketch.internal.counting.Tally;
import io.shmsketch.internal.kernel.heavyhitters.HitterCopies;
import io.shmsketch.internal.kernel.heavyhitters.HitterReader;
import io.shmsketch.internal.kernel.heavyhitters.Hitters;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.legacy.OldCopy;
import io.shmsketch.internal.legacy.OldHitters;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import org.jspecify.annotations.Nullable;

/**
 * Finds the most frequent keys of a stream, with their bytes. Writers run in parallel, and a key is
 * counted exactly for as long as it is held. Each report says whether it is complete; {@link
 * StreamSummary} is slower, but its reports always are.
 */
public final class HeavyHitters extends TopKeysSketch {
  private static final long EPOCH = Hitters.ONLY_EPOCH;

  private final HeavyHittersLayout layout;
  private final Hitters hitters;
  private final StripedTotal total;
  private final CrashMark crashMark;

  /** Not null if the memory has layout 1, so that {@link #hitters} and the total mean nothing. */
  private final @Nullable OldHitters old;

  private final OldCopy<HeavyHitters> converted = new OldCopy<>();

  HeavyHitters(Attachment attachment, HeavyHittersLayout layout, @Nullable OldHitters old) {
    super(attachment);
    this.layout = layout;
    this.old = old;
    this.hitters = hittersIn(memory, body);
    this.total = totalIn(memory, body);
    this.crashMark = new CrashMark(attachment, () -> CrashMark.FOR_EVER);
  }

  /** Returns the spec of a sketch that finds every key above {@code threshold} times the total. */
  public static SketchSpec<HeavyHitters> spec(double threshold) {
    return spec(threshold, Checks.DEFAULT_MAX_KEY_BYTES);
  }

  /** As {@link #spec(double)}, for keys of up to {@code maxKeyBytes} rather than 64. */
  public static SketchSpec<HeavyHitters> spec(double threshold, int maxKeyBytes) {
    return Spec.of(HeavyHittersLayout.sized(threshold, maxKeyBytes));
  }

  @Override
  public void add(long key, long weight) { // spares most adds the key's bytes
    Checks.weight(weight);
    long hash = hasher.hash(key);
    beforeUpdate();
    if (!tryAdd(hash, weight)) {
      admit(key, weight);
    }
  }

  @Override
  public long total() {
    return readable().total.get();
  }

  /** {@inheritDoc} Reads the whole sketch. */
  @Override
  public long errorBound() {
    return reader().errorBound(layout.errorBound(total()));
  }

  @Override
  public Statistics statistics() {
    return statistics(reader().fill());
  }

  @Override
  public Health health() {
    return hasCrashed() ? CrashMark.health("restore a snapshot or rebuild it") : super.health();
  }

  @Override
  public void merge(Sketch other) {
    HeavyHitters source = beforeMerge(other, HeavyHitters.class).readable();
    OldCopy.requireNew(old);
    CrashMark.raise(memory, body, source.crashMark.until());

    new HitterCopies(hitters, hasher).merge(source.hitters, EPOCH, EPOCH, source.hasCrashed());
    total.add(source.total());
  }

  /** An add reaches the total first, so that is read last, and covers all the counts. */
  @Override
  protected void copyBodyTo(Memory target, long targetBody) {
    HitterCopies copies = new HitterCopies(hittersIn(target, targetBody), hasher);
    if (old != null) {
      long counters = body - Header.BYTES + HeavyHittersLayout.TOTAL_OFFSET;
      totalIn(target, targetBody)
          .add(old.convert(memory, counters, copies, layout.shape().lines(), hasher));
    } else {
      copies.copy(hitters, EPOCH, hasCrashed());
      totalIn(target, targetBody).add(total());
    }
    CrashMark.raise(target, targetBody, crashMark.until());
  }

  @Override
  void addKey(KeyView key, long weight) {
    if (!tryAdd(key.hash(), weight)) {
      hitters.admit(key, weight, 0, EPOCH);
    }
  }

  @Override
  void addTally(Tally tally, KeyGroups keys) {
    beforeUpdate();
    for (int i = 0; i < tally.size(); i++) {
      if (i % HashGroup.MAX_SIZE == 0) {
        hitters.prefetch(tally.group(i), EPOCH);
      }
      if (!tryAdd(tally.hash(i), tally.weight(i))) {
        hitters.admit(tally.key(keys, i), tally.weight(i), 0, EPOCH);
      }
    }
  }

  /** Returns false if the weight has reached only the total, and the key has yet to be admitted. */
  private boolean tryAdd(long hash, long weight) {
    OldCopy.requireNew(old);
    total.add(weight);
    return weight == 0 || hitters.tryAdd(hash, weight, EPOCH);
  }

  private void admit(long key, long weight) {
    try (KeyView view = hasher.view(key)) {
      hitters.admit(view, weight, 0, EPOCH);
    }
  }

  @Override
  long estimateKey(KeyView key) {
    readable().hitters.prefetchIfLarge(key.hash(), EPOCH);
    return estimateHash(key.hash());
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    readable().hitters.prefetch(group, EPOCH);
    for (int i = 0; i < group.size(); i++) {
      estimates[group.start() + i] = estimateHash(group.hashes()[i]);
    }
  }

  private long estimateHash(long hash) {
    memory.refresh();
    return readable().hitters.estimate(hash, EPOCH, hasCrashed());
  }

  @Override
  Ranking.Result rank(int most, boolean heavyOnly) {
    return reader()
        .rank(hasher, most, heavyOnly ? layout.threshold() : 0, this::total, !hasCrashed());
  }

  private HitterReader reader() {
    requireOpen();
    return new HitterReader(readable().hitters, new long[] {EPOCH}, hasCrashed());
  }

  private HeavyHitters readable() {
    return old == null ? this : converted.of(this, HeavyHitters.class);
  }

  private boolean hasCrashed() {
    return crashMark.until() != 0;
  }

  // A layout's offsets count from the header.

  private Hitters hittersIn(Memory memory, long body) {
    return new Hitters(
        memory, body - Header.BYTES + HeavyHittersLayout.TABLE_OFFSET, layout.shape(), null);
  }

  private static StripedTotal totalIn(Memory memory, long body) {
    return new StripedTotal(memory, body - Header.BYTES + HeavyHittersLayout.TOTAL_OFFSET);
  }
}
