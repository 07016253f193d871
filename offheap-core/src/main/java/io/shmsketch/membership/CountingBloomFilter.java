package io.shmsketch.membership;

import io.shmsketch.Health;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.CountingCells;
import io.shmsketch.internal.kernel.bloom.FullnessGuard;
import io.shmsketch.internal.kernel.bloom.Nibbles;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;

/**
 * A Bloom filter that can remove keys, because it has a 4-bit counter in place of each bit. An
 * update cut short by a kill leaves some counters too high, never too low.
 *
 * <p>A counter that reaches 15 has lost count, so it is stuck there. If all of a key's counters are
 * stuck, the key stays for good: {@code remove} returns false, {@code removeAll} does not count it,
 * and its {@link #approximateCount(long)} is {@link #STUCK}.
 *
 * <p>At about twice the false-positive rate asked for, adds throw {@link SketchFullException} until
 * keys are removed. {@link #allowingOverfill} turns that off.
 */
public final class CountingBloomFilter extends RemovableFilter implements Mergeable {

  /** The {@link #approximateCount(long)} of a key that can no longer be removed. */
  public static final int STUCK = Nibbles.MAX;

  private final Attachment attachment;
  private final CountingBloomLayout layout;
  private final CountingCells cells;
  private final long onlyPairs;
  private final FullnessGuard guard;

  /** The same as {@link #onlyPairs}, but 0 for a single writer, so that one test covers both. */
  private final long sharedPairs;

  CountingBloomFilter(Attachment attachment, CountingBloomLayout layout, boolean guarded) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;
    this.cells = new CountingCells(memory, body, layout.shape());
    this.onlyPairs = cells.onlyPairs();
    this.sharedPairs = memory.seat() == null ? onlyPairs : 0;
    this.guard =
        guarded
            ? new FullnessGuard(
                cells, cells::contains, layout.shape(), layout.capacity(), layout.fpp())
            : FullnessGuard.NONE;
  }

  /**
   * Returns the spec of a filter whose false-positive rate is at most {@code fpp} with {@code
   * capacity} distinct keys in it.
   */
  public static SketchSpec<CountingBloomFilter> spec(long capacity, double fpp) {
    return Spec.of(CountingBloomLayout.sized(capacity, fpp));
  }

  /**
   * Returns a view whose adds are never refused, for uses such as a cache that only need no key to
   * be missed. Its false-positive rate rises without limit. This handle goes on refusing, and
   * closing either closes both.
   */
  public CountingBloomFilter allowingOverfill() {
    return new CountingBloomFilter(attachment, layout, false);
  }

  @Override
  public Statistics statistics() {
    Occupancy occupancy = cells.occupancy(Occupancy.ALL);
    return FilterHealth.statistics(occupancy, FilterHealth.of(occupancy, layout.fpp()));
  }

  @Override
  public Health health() {
    return FilterHealth.of(cells.occupancy(Occupancy.SAMPLE), layout.fpp());
  }

  /**
   * Adds every copy of every key that {@code other} holds.
   *
   * @throws SketchFullException if the result would be full; nothing changes
   */
  @Override
  public void merge(Sketch other) {
    CountingCells source = beforeMerge(other, CountingBloomFilter.class).cells;
    guard.beforeMerge(cells.mergedWith(source));
    cells.merge(source);
  }

  @Override
  void prefetch(KeyGroups group) {
    cells.prefetch(group);
  }

  @Override
  boolean containsHash(long hash) {
    memory.refresh();
    return onlyPairs != 0
        ? BlockShape.holdsAmongPairs(memory, body, onlyPairs, hash, BlockShape.NIBBLES)
        : cells.contains(hash);
  }

  @Override
  void containsGroup(KeyGroups group, boolean[] answers) {
    if (onlyPairs == 0) {
      super.containsGroup(group, answers);
      return;
    }
    prefetch(group);
    long[] hashes = group.hashes();
    for (int i = 0, start = group.start(), size = group.size(); i < size; i++) {
      answers[start + i] =
          BlockShape.holdsAmongPairs(memory, body, onlyPairs, hashes[i], BlockShape.NIBBLES);
    }
  }

  @Override
  boolean addHash(long hash) {
    guard.beforeAdd(hash, FullnessGuard.ANY_MOMENT);
    if (sharedPairs != 0) {
      CountingCells.stepAmongPairs(memory, body, sharedPairs, hash, true);
    } else if (onlyPairs != 0) {
      CountingCells.stepAloneAmongPairs(memory, body, onlyPairs, hash, true);
    } else {
      cells.add(hash);
    }
    return true;
  }

  @Override
  boolean removeHash(long hash) {
    if (sharedPairs != 0) {
      return CountingCells.stepAmongPairs(memory, body, sharedPairs, hash, false);
    }
    return onlyPairs != 0
        ? CountingCells.stepAloneAmongPairs(memory, body, onlyPairs, hash, false)
        : cells.remove(hash);
  }

  @Override
  int countHash(long hash) {
    memory.refresh();
    return cells.count(hash);
  }
}
