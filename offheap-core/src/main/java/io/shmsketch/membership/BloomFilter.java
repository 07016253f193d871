package io.shmsketch.membership;

import io.shmsketch.Health;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.kernel.bloom.BloomBits;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;

/**
 * A cache-blocked Bloom filter. Past its capacity it goes on working with a rising false-positive
 * rate, which {@link #health} reports.
 */
public final class BloomFilter extends DedupFilter implements Mergeable {
  private final double fpp;
  private final BloomBits bits;

  BloomFilter(Attachment attachment, BloomLayout layout) {
    super(attachment);
    this.fpp = layout.fpp();
    this.bits = new BloomBits(memory, Header.BYTES, layout.shape());
  }

  /**
   * Returns the spec of a filter whose false-positive rate is at most {@code fpp} with {@code
   * capacity} distinct keys in it.
   */
  public static SketchSpec<BloomFilter> spec(long capacity, double fpp) {
    return Spec.of(BloomLayout.sized(capacity, fpp));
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
    return bits.occupancy(Occupancy.ALL).statistics(fpp);
  }

  @Override
  public Health health() {
    return bits.occupancy(Occupancy.SAMPLE).health(fpp);
  }

  /** Makes this filter the union of both. */
  @Override
  public void merge(Sketch other) {
    bits.union(beforeMerge(other, BloomFilter.class).bits);
  }

  @Override
  boolean containsHash(long hash) {
    memory.refresh();
    return bits.contains(hash);
  }

  @Override
  boolean addHash(long hash) {
    return bits.add(hash);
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
