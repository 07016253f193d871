package io.shmsketch.frequency;

import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A frequency sketch that keeps only counters, as the Count-Min family does. It can estimate the
 * count of any key, but cannot list keys.
 */
public abstract class HashedCounter extends FrequencySketch {
  HashedCounter(Attachment attachment) {
    super(attachment);
  }

  @Override
  public final void add(long key, long weight) {
    addOne(hasher.hash(key), weight);
  }

  @Override
  public final void add(CharSequence key, long weight) {
    addOne(hasher.hash(key), weight);
  }

  @Override
  public final void add(Key key, long weight) {
    addOne(hasher.hash(key), weight);
  }

  @Override
  public final <S> void add(S key, long offset, long length, KeyAccess<S> access, long weight) {
    addOne(hasher.hash(key, offset, length, access), weight);
  }

  @Override
  public final long estimate(long key) {
    return estimateHash(hasher.hash(key));
  }

  @Override
  public final long estimate(CharSequence key) {
    return estimateHash(hasher.hash(key));
  }

  @Override
  public final long estimate(Key key) {
    return estimateHash(hasher.hash(key));
  }

  @Override
  public final <S> long estimate(S key, long offset, long length, KeyAccess<S> access) {
    return estimateHash(hasher.hash(key, offset, length, access));
  }

  /**
   * Counts a key, then returns its estimate. Racing callers may see each other's weight but never
   * both miss it, so of those that add 1, at most n ever get an estimate of n or less.
   */
  public final long addAndEstimate(long key, long weight) {
    return addAndEstimateHash(hasher.hash(key), weight);
  }

  /** As {@link #addAndEstimate(long, long)}, for text. */
  public final long addAndEstimate(CharSequence key, long weight) {
    return addAndEstimateHash(hasher.hash(key), weight);
  }

  /** As {@link #addAndEstimate(long, long)}, for a reusable key. */
  public final long addAndEstimate(Key key, long weight) {
    return addAndEstimateHash(hasher.hash(key), weight);
  }

  /** As {@link #addAndEstimate(long, long)}, for an array. */
  public final long addAndEstimate(byte[] key, long weight) {
    return addAndEstimate(key, 0, key.length, weight);
  }

  /** As {@link #addAndEstimate(long, long)}, for a range of an array. */
  public final long addAndEstimate(byte[] key, int offset, int length, long weight) {
    return addAndEstimate(key, offset, length, BufferAccess.INSTANCE, weight);
  }

  /** As {@link #addAndEstimate(long, long)}, for a buffer's remaining bytes. */
  public final long addAndEstimate(ByteBuffer key, long weight) {
    return addAndEstimate(key, key.position(), key.remaining(), weight);
  }

  /** As {@link #addAndEstimate(long, long)}, for an absolute range of a buffer. */
  public final long addAndEstimate(ByteBuffer key, int offset, int length, long weight) {
    return addAndEstimate(key, offset, length, BufferAccess.INSTANCE, weight);
  }

  /** As {@link #addAndEstimate(long, long)}, for a whole Agrona buffer. */
  public final long addAndEstimate(DirectBuffer key, long weight) {
    return addAndEstimate(key, 0, key.capacity(), weight);
  }

  /** As {@link #addAndEstimate(long, long)}, for a range of an Agrona buffer. */
  public final long addAndEstimate(DirectBuffer key, int offset, int length, long weight) {
    return addAndEstimate(key, offset, length, BufferAccess.INSTANCE, weight);
  }

  /** As {@link #addAndEstimate(long, long)}, for a range of any other buffer. */
  public final <S> long addAndEstimate(
      S key, long offset, long length, KeyAccess<S> access, long weight) {
    return addAndEstimateHash(hasher.hash(key, offset, length, access), weight);
  }

  private void addOne(long hash, long weight) {
    Checks.weight(weight);
    beforeUpdate();
    addHash(hash, weight);
  }

  private long addAndEstimateHash(long hash, long weight) {
    addOne(hash, weight);
    return estimateInOrder(hash);
  }

  @Override
  final void addBatch(KeyGroups groups, long @Nullable [] weights) {
    int done = 0;
    try {
      while (groups.next()) {
        beforeUpdate();
        prefetch(groups);
        for (int i = 0; i < groups.size(); i++, done++) {
          addPrefetched(groups.hashes()[i], weightAt(weights, groups.start() + i));
        }
      }
    } catch (RuntimeException e) {
      throw Batches.stopped(e, done);
    }
  }

  abstract void addHash(long hash, long weight);

  /** Starts the group's cache misses, so that they overlap. */
  abstract void prefetch(KeyGroups group);

  /** As {@link #addHash}, for a key of a group that has been through {@link #prefetch}. */
  abstract void addPrefetched(long hash, long weight);

  abstract long estimateHash(long hash);

  /** Estimates with reads that cannot move before this thread's add. */
  abstract long estimateInOrder(long hash);
}
