package io.shmsketch.frequency;

import io.shmsketch.Health;
import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.Statistics;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Counts keys in fixed space. An estimate is never under the truth, and a count stays at {@link
 * Long#MAX_VALUE} rather than wrap. An add that was cut short by a kill may count in part, so
 * retrying one can overcount.
 */
public abstract class FrequencySketch extends AbstractSketch implements KeySink {
  static final Health LOST_COUNT =
      new Health(
          Health.Status.FAILING,
          "a counter has reached its limit and lost count; use smaller weights, or in a window"
              + " shorter slices");

  FrequencySketch(Attachment attachment) {
    super(attachment);
  }

  /** Counts a key once. */
  public final void add(long key) {
    add(key, 1L);
  }

  /** As {@link #add(long)}, for text. */
  public final void add(CharSequence key) {
    add(key, 1L);
  }

  /** As {@link #add(long)}, for a reusable key. */
  public final void add(Key key) {
    add(key, 1L);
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
    add(key, offset, length, access, 1L);
  }

  /** Counts a key {@code weight} times, in constant time. A negative weight is refused. */
  public abstract void add(long key, long weight);

  /** As {@link #add(long, long)}, for text. */
  public abstract void add(CharSequence key, long weight);

  /** As {@link #add(long, long)}, for a reusable key. */
  public abstract void add(Key key, long weight);

  /** As {@link #add(long, long)}, for an array. */
  public final void add(byte[] key, long weight) {
    add(key, 0, key.length, weight);
  }

  /** As {@link #add(long, long)}, for a range of an array. */
  public final void add(byte[] key, int offset, int length, long weight) {
    add(key, offset, length, BufferAccess.INSTANCE, weight);
  }

  /** As {@link #add(long, long)}, for a buffer's remaining bytes. */
  public final void add(ByteBuffer key, long weight) {
    add(key, key.position(), key.remaining(), weight);
  }

  /** As {@link #add(long, long)}, for an absolute range of a buffer. */
  public final void add(ByteBuffer key, int offset, int length, long weight) {
    add(key, offset, length, BufferAccess.INSTANCE, weight);
  }

  /** As {@link #add(long, long)}, for a whole Agrona buffer. */
  public final void add(DirectBuffer key, long weight) {
    add(key, 0, key.capacity(), weight);
  }

  /** As {@link #add(long, long)}, for a range of an Agrona buffer. */
  public final void add(DirectBuffer key, int offset, int length, long weight) {
    add(key, offset, length, BufferAccess.INSTANCE, weight);
  }

  /** As {@link #add(long, long)}, for a range of any other buffer. */
  public abstract <S> void add(S key, long offset, long length, KeyAccess<S> access, long weight);

  /** Returns an upper bound on how often the key has been counted. */
  public abstract long estimate(long key);

  /** As {@link #estimate(long)}, for text. */
  public abstract long estimate(CharSequence key);

  /** As {@link #estimate(long)}, for a reusable key. */
  public abstract long estimate(Key key);

  /** As {@link #estimate(long)}, for an array. */
  public final long estimate(byte[] key) {
    return estimate(key, 0, key.length);
  }

  /** As {@link #estimate(long)}, for a range of an array. */
  public final long estimate(byte[] key, int offset, int length) {
    return estimate(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #estimate(long)}, for a buffer's remaining bytes. */
  public final long estimate(ByteBuffer key) {
    return estimate(key, key.position(), key.remaining());
  }

  /** As {@link #estimate(long)}, for an absolute range of a buffer. */
  public final long estimate(ByteBuffer key, int offset, int length) {
    return estimate(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #estimate(long)}, for a whole Agrona buffer. */
  public final long estimate(DirectBuffer key) {
    return estimate(key, 0, key.capacity());
  }

  /** As {@link #estimate(long)}, for a range of an Agrona buffer. */
  public final long estimate(DirectBuffer key, int offset, int length) {
    return estimate(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #estimate(long)}, for a range of any other buffer. */
  public abstract <S> long estimate(S key, long offset, long length, KeyAccess<S> access);

  /** Returns the total weight of all keys. */
  public abstract long total();

  /** Returns by how much an estimate may be over the truth, with the confidence of the spec. */
  public abstract long errorBound();

  @Override
  public final void addAll(long[] keys, int offset, int length) {
    updateBatch(hasher.groups(keys, offset, length), null);
  }

  @Override
  public final void addAll(KeyBatch keys) {
    updateBatch(hasher.groups(keys), null);
  }

  /** Counts {@code keys[i]} {@code weights[i]} times. A negative weight refuses the whole batch. */
  public final void addAll(long[] keys, long[] weights) {
    checkWeights(weights, keys.length);
    updateBatch(hasher.groups(keys, 0, keys.length), weights);
  }

  /** As {@link #addAll(long[], long[])}, for keys of any type. */
  public final void addAll(KeyBatch keys, long[] weights) {
    checkWeights(weights, keys.size());
    updateBatch(hasher.groups(keys), weights);
  }

  /** Sets {@code estimates[i]} to the estimate of {@code keys[i]}. */
  public final void estimateEach(long[] keys, long[] estimates) {
    estimateEach(keys, 0, keys.length, estimates);
  }

  /** As {@link #estimateEach(long[], long[])}, for the same range of both arrays. */
  public final void estimateEach(long[] keys, int offset, int length, long[] estimates) {
    queryBatch(hasher.groups(keys, offset, length), estimates);
  }

  /** As {@link #estimateEach(long[], long[])}, for keys of any type. */
  public final void estimateEach(KeyBatch keys, long[] estimates) {
    queryBatch(hasher.groups(keys), estimates);
  }

  private void queryBatch(KeyGroups groups, long[] estimates) {
    try (groups) {
      Checks.covers("estimates", estimates.length, groups.end());
      requireOpen();
      while (groups.next()) {
        estimateGroup(groups, estimates);
      }
    }
  }

  private void updateBatch(KeyGroups groups, long @Nullable [] weights) {
    try (groups) {
      addBatch(groups, weights);
    }
  }

  private static void checkWeights(long[] weights, int keys) {
    Checks.covers("weights", weights.length, keys);
    for (int i = 0; i < keys; i++) {
      Checks.weight(weights[i]);
    }
  }

  static long weightAt(long @Nullable [] weights, int index) {
    return weights == null ? 1 : weights[index];
  }

  final Statistics statistics(double fill) {
    long total = total();
    double error = total == 0 ? 0 : (double) errorBound() / total;
    return new Statistics(total, fill, error, total == Long.MAX_VALUE ? LOST_COUNT : health());
  }

  abstract void addBatch(KeyGroups groups, long @Nullable [] weights);

  abstract void estimateGroup(KeyGroups group, long[] estimates);
}
