package io.shmsketch.cardinality;

import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.Statistics;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.kernel.hll.RankHistogram;
import io.shmsketch.internal.kernel.hll.Registers;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;

/** Estimates the number of distinct keys. Adds are idempotent, and most write nothing. */
public abstract class DistinctCounter extends AbstractSketch implements KeySink {

  final int precision;

  DistinctCounter(Attachment attachment, int precision) {
    super(attachment);
    this.precision = precision;
  }

  /** Counts a key. */
  public final void add(long key) {
    addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for text. */
  public final void add(CharSequence key) {
    addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for an array. */
  public final void add(byte[] key) {
    add(key, 0, key.length);
  }

  /** As {@link #add(long)}, for a range of an array. */
  public final void add(byte[] key, int offset, int length) {
    add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a buffer's remaining bytes. */
  public final void add(ByteBuffer key) {
    add(key, key.position(), key.remaining());
  }

  /** As {@link #add(long)}, for an absolute range of a buffer. */
  public final void add(ByteBuffer key, int offset, int length) {
    add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a whole Agrona buffer. */
  public final void add(DirectBuffer key) {
    add(key, 0, key.capacity());
  }

  /** As {@link #add(long)}, for a range of an Agrona buffer. */
  public final void add(DirectBuffer key, int offset, int length) {
    add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a range of any other buffer. */
  public final <S> void add(S key, long offset, long length, KeyAccess<S> access) {
    addOne(hasher.hash(key, offset, length, access));
  }

  @Override
  public final void addAll(long[] keys, int offset, int length) {
    addBatch(hasher.groups(keys, offset, length));
  }

  @Override
  public final void addAll(KeyBatch keys) {
    addBatch(hasher.groups(keys));
  }

  /** Estimates the number of distinct keys. Reads every register. */
  public final long estimate() {
    try (RankHistogram histogram = RankHistogram.borrow(precision)) {
      countInto(histogram);
      return estimate(histogram);
    }
  }

  /** Returns the standard deviation of an estimate, as a share of the true count. */
  public final double standardError() {
    return Registers.standardError(precision);
  }

  /**
   * Returns a count that the truth is above, with the confidence of so many standard deviations.
   */
  public final long lowerBound(double deviations) {
    return (long) ((double) estimate() / (1 + margin(deviations)));
  }

  /**
   * Returns a count that the truth is below, with the confidence of so many standard deviations.
   */
  public final long upperBound(double deviations) {
    double least = 1 - margin(deviations);
    return least > 0 ? (long) Math.ceil((double) estimate() / least) : Long.MAX_VALUE;
  }

  @Override
  public final Statistics statistics() {
    try (RankHistogram histogram = RankHistogram.borrow(precision)) {
      countInto(histogram);
      return new Statistics(estimate(histogram), histogram.fill(), standardError(), health());
    }
  }

  private double margin(double deviations) {
    if (!(deviations >= 0)) {
      throw new IllegalArgumentException("deviations must not be negative: " + deviations);
    }
    return deviations * standardError();
  }

  final long estimate(RankHistogram histogram) {
    return Math.round(isRedisCompatible() ? histogram.asymptoticEstimate() : histogram.estimate());
  }

  final boolean isRedisCompatible() {
    return spec.layout().hashFunction() == HashFunction.REDIS_MURMUR;
  }

  private void addOne(long hash) {
    beforeUpdate();
    addHash(hash);
  }

  private void addBatch(KeyGroups groups) {
    try (groups) {
      while (groups.next()) {
        beforeUpdate();
        addGroup(groups.hashes(), groups.size());
      }
    }
  }

  abstract void addHash(long hash);

  abstract void addGroup(long[] hashes, int size);

  /** Adds every register to a histogram. */
  abstract void countInto(RankHistogram histogram);
}
