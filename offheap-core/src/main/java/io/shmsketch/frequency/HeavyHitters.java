package io.shmsketch.frequency;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.counting.Tally;
import io.shmsketch.internal.kernel.countmin.Counters;
import io.shmsketch.internal.kernel.heavyhitters.Candidates;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;

/**
 * Finds the most frequent keys of a stream, with their bytes. Counts live in a Count-Min, so
 * writers run in parallel, and an add of a key that is already tracked or is rare costs little more
 * than counting it. Each report says whether it is complete; {@link StreamSummary} is slower, but
 * its reports always are.
 */
public final class HeavyHitters extends TopKeysSketch {
  private final HeavyHittersLayout layout;
  private final Counters counters;
  private final Candidates candidates;
  private final CrashMark crashMark;

  HeavyHitters(Attachment attachment, HeavyHittersLayout layout) {
    super(attachment);
    this.layout = layout;
    this.candidates = candidatesIn(memory, body, layout);
    this.counters = candidates.counters();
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
    counters.prefetchIfLarge(hash);
    if (!candidates.count(hash, weight)) {
      offer(key);
    }
  }

  @Override
  public long total() {
    return counters.total();
  }

  @Override
  public long errorBound() {
    return layout.errorBound(total());
  }

  @Override
  public Statistics statistics() {
    return statistics(candidates.fill());
  }

  @Override
  public Health health() {
    return hasCrashed() ? CrashMark.health("restore a snapshot or rebuild it") : super.health();
  }

  @Override
  public void merge(Sketch other) {
    beforeMerge(other, HeavyHitters.class).addTo(memory, body, candidates);
  }

  @Override
  protected void copyBodyTo(Memory target, long targetBody) {
    addTo(target, targetBody, candidatesIn(target, targetBody, layout));
  }

  private void addTo(Memory targetMemory, long targetBody, Candidates target) {
    target.merge(candidates, hasher);
    CrashMark.raise(targetMemory, targetBody, crashMark.until());
  }

  @Override
  void addKey(KeyView key, long weight) {
    long hash = key.hash();
    counters.prefetchIfLarge(hash);
    if (!candidates.count(hash, weight)) {
      candidates.offer(key);
    }
  }

  @Override
  void addTally(Tally tally, KeyGroups keys) {
    beforeUpdate();
    for (int i = 0; i < tally.size(); i++) {
      if (i % HashGroup.MAX_SIZE == 0) {
        candidates.prefetch(tally.group(i));
      }
      if (!candidates.count(tally.hash(i), tally.weight(i))) {
        candidates.offer(tally.key(keys, i));
      }
    }
  }

  @Override
  long estimateKey(KeyView key) {
    memory.refresh();
    return counters.estimate(key.hash());
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    counters.estimateGroup(group, estimates);
  }

  @Override
  Ranking.Result rank(int most, boolean heavyOnly) {
    double share = heavyOnly ? layout.threshold() : 0;
    return candidates.report(hasher, most, share, hasCrashed());
  }

  private void offer(long key) {
    try (KeyView view = hasher.view(key)) {
      candidates.offer(view);
    }
  }

  private boolean hasCrashed() {
    return crashMark.until() != 0;
  }

  private static Candidates candidatesIn(Memory memory, long body, HeavyHittersLayout layout) {
    long origin = body - Header.BYTES; // A layout's offsets count from the header.
    return new Candidates(
        memory,
        origin + layout.setsOffset(),
        layout.sets(),
        layout.maxKeyBytes(),
        new Counters(memory, origin + HeavyHittersLayout.COUNTERS_OFFSET, layout.grid()));
  }
}
