package io.shmsketch.membership;

import io.shmsketch.Health;
import io.shmsketch.KeyAccess;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.kernel.bloom.CountingCells;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;

/**
 * A cache-blocked Bloom filter of 4-bit counters. It never refuses a key, and it merges. A counter
 * that reaches 15 stays there, so a key added that often can no longer be removed. An update cut
 * short by a kill leaves some counters too high, never too low.
 */
public final class CountingBloomFilter extends RemovableFilter implements Mergeable {

  private final double fpp;
  private final CountingCells cells;

  CountingBloomFilter(Attachment attachment, CountingBloomLayout layout) {
    super(attachment);
    this.fpp = layout.fpp();
    this.cells = new CountingCells(memory, Header.BYTES, layout.shape());
  }

  /**
   * Returns the spec of a filter whose false-positive rate is at most {@code fpp} with {@code
   * capacity} distinct keys in it.
   */
  public static SketchSpec<CountingBloomFilter> spec(long capacity, double fpp) {
    return Spec.of(CountingBloomLayout.sized(capacity, fpp));
  }

  /** Returns an upper bound on the copies of a key, where 15 means 15 or more. */
  public int approximateCount(long key) {
    return countHash(hasher.hash(key));
  }

  /** As {@link #approximateCount(long)}, for text. */
  public int approximateCount(CharSequence key) {
    return countHash(hasher.hash(key));
  }

  /** As {@link #approximateCount(long)}, for an array. */
  public int approximateCount(byte[] key) {
    return approximateCount(key, 0, key.length);
  }

  /** As {@link #approximateCount(long)}, for a range of an array. */
  public int approximateCount(byte[] key, int offset, int length) {
    return approximateCount(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #approximateCount(long)}, for a buffer's remaining bytes. */
  public int approximateCount(ByteBuffer key) {
    return approximateCount(key, key.position(), key.remaining());
  }

  /** As {@link #approximateCount(long)}, for an absolute range of a buffer. */
  public int approximateCount(ByteBuffer key, int offset, int length) {
    return approximateCount(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #approximateCount(long)}, for a whole Agrona buffer. */
  public int approximateCount(DirectBuffer key) {
    return approximateCount(key, 0, key.capacity());
  }

  /** As {@link #approximateCount(long)}, for a range of an Agrona buffer. */
  public int approximateCount(DirectBuffer key, int offset, int length) {
    return approximateCount(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #approximateCount(long)}, for a range of any other buffer. */
  public <S> int approximateCount(S key, long offset, long length, KeyAccess<S> access) {
    return countHash(hasher.hash(key, offset, length, access));
  }

  @Override
  public Statistics statistics() {
    return cells.occupancy(Occupancy.ALL).statistics(fpp);
  }

  @Override
  public Health health() {
    return cells.occupancy(Occupancy.SAMPLE).health(fpp);
  }

  @Override
  public void merge(Sketch other) {
    cells.merge(beforeMerge(other, CountingBloomFilter.class).cells);
  }

  @Override
  void prefetch(KeyGroups group) {
    cells.shape().prefetch(memory, Header.BYTES, 1, group, cells.shape().partitions());
  }

  @Override
  boolean containsHash(long hash) {
    memory.refresh();
    return cells.contains(hash);
  }

  @Override
  void containsGroup(KeyGroups group, boolean[] answers) {
    prefetch(group);
    long[] hashes = group.hashes();
    for (int i = 0, start = group.start(), size = group.size(); i < size; i++) {
      answers[start + i] = cells.contains(hashes[i]);
    }
  }

  @Override
  boolean addHash(long hash) {
    cells.add(hash);
    return true;
  }

  @Override
  boolean removeHash(long hash) {
    return cells.remove(hash);
  }

  private int countHash(long hash) {
    memory.refresh();
    return cells.count(hash);
  }
}
