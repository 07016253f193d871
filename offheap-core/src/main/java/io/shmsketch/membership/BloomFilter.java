package io.shmsketch.membership;

import io.shmsketch.Health;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BloomBits;
import io.shmsketch.internal.kernel.bloom.FullnessGuard;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;

/**
 * A Bloom filter: a set that takes a few bits per key, and may mistake a new key for one that it
 * holds. A key's bits lie close together, so most calls read one cache line.
 *
 * <p>Past its capacity the false-positive rate rises, which {@link #health} reports. At about twice
 * the rate asked for the filter is full: every add throws {@link SketchFullException}, and queries
 * go on. {@link #allowingOverfill} turns that off.
 */
public final class BloomFilter extends DedupFilter implements Mergeable {
  /** This filter never loses a key, so to its guard time stands still. */
  private static final long ONLY_EPOCH = 0;

  private final Attachment attachment;
  private final BloomLayout layout;
  private final BloomBits bits;
  private final long onlyPairs;
  private final FullnessGuard guard;

  /** The same as {@link #onlyPairs}, but 0 for a single writer, so that one test covers both. */
  private final long sharedPairs;

  BloomFilter(Attachment attachment, BloomLayout layout, boolean guarded) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;
    this.bits = new BloomBits(memory, body, layout.shape());
    this.onlyPairs = bits.onlyPairs();
    this.sharedPairs = memory.seat() == null ? onlyPairs : 0;
    this.guard =
        guarded
            ? new FullnessGuard(
                bits, bits::contains, layout.shape(), layout.capacity(), layout.fpp())
            : FullnessGuard.NONE;
  }

  /**
   * Returns the spec of a filter whose false-positive rate is at most {@code fpp} with {@code
   * capacity} distinct keys in it.
   */
  public static SketchSpec<BloomFilter> spec(long capacity, double fpp) {
    return Spec.of(BloomLayout.sized(capacity, fpp));
  }

  /**
   * Returns a view whose adds are never refused, for uses such as a cache that only need no key to
   * be missed. Its false-positive rate rises without limit. This handle goes on refusing, and
   * closing either closes both.
   */
  public BloomFilter allowingOverfill() {
    return new BloomFilter(attachment, layout, false);
  }

  /** Estimates the number of distinct keys. Reads the whole filter. */
  public long estimatedCount() {
    return bits.occupancy(Occupancy.ALL).keys();
  }

  /** Returns the share of bits that are set. Reads the whole filter. */
  public double fill() {
    return bits.occupancy(Occupancy.ALL).fill();
  }

  /** Returns the false-positive rate as the filter stands. Reads the whole filter. */
  public double currentFalsePositiveRate() {
    return bits.occupancy(Occupancy.ALL).rate();
  }

  @Override
  public Statistics statistics() {
    Occupancy occupancy = bits.occupancy(Occupancy.ALL);
    return FilterHealth.statistics(occupancy, FilterHealth.of(occupancy, layout.fpp()));
  }

  @Override
  public Health health() {
    return FilterHealth.of(bits.occupancy(Occupancy.SAMPLE), layout.fpp());
  }

  /**
   * Makes this filter the union of both.
   *
   * @throws SketchFullException if the union would be full; nothing changes
   */
  @Override
  public void merge(Sketch other) {
    BloomBits source = beforeMerge(other, BloomFilter.class).bits;
    guard.beforeMerge(bits.mergedWith(source));
    bits.union(source);
  }

  @Override
  boolean containsHash(long hash) {
    memory.refresh();
    return onlyPairs != 0
        ? BlockShape.holdsAmongPairs(memory, body, onlyPairs, hash, BlockShape.BITS)
        : bits.contains(hash);
  }

  @Override
  boolean addHash(long hash) {
    guard.beforeAdd(hash, ONLY_EPOCH);
    if (sharedPairs != 0) {
      return BloomBits.addAmongPairs(memory, body, sharedPairs, hash);
    }
    return onlyPairs != 0
        ? BloomBits.addAloneAmongPairs(memory, body, onlyPairs, hash)
        : bits.add(hash);
  }

  @Override
  void prefetch(KeyGroups group) {
    bits.prefetch(group, bits.shape().partitions());
  }

  @Override
  void containsGroup(KeyGroups group, boolean[] answers) {
    prefetch(group);
    bits.containsGroup(group, answers);
  }
}
