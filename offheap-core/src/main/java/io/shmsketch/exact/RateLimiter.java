package io.shmsketch.exact;

import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.chain.ExpiringTable;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.exact.Rate;
import io.shmsketch.internal.kernel.exact.TokenBuckets;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.EpochClock;

/**
 * A token bucket for each key, shared by all processes. A bucket holds up to {@code burst} permits,
 * starts full, and gains {@code permits} in each {@code period}, evenly. So in any {@code t}
 * milliseconds, all processes together grant a key at most {@code burst + t * permits / period},
 * and a request that stays within that is never refused. A refusal takes nothing from the bucket.
 *
 * <p>Time is counted in whole milliseconds. The <em>refill time</em> is how long an empty bucket
 * takes to fill, which by default is the period. A key that is idle for twice that takes no space.
 */
public final class RateLimiter extends ExactTable {
  private static final Step<boolean[]> ACQUIRE =
      (limiter, key, answers, i) ->
          answer(answers, i, ((RateLimiter) limiter).buckets.tryAcquire(key, 1));

  private final RateLimiterLayout layout;
  private final TokenBuckets buckets;

  RateLimiter(Attachment attachment, RateLimiterLayout layout, EpochClock clock) {
    super(attachment, layout.size(), clock);
    this.layout = layout;
    this.buckets = new TokenBuckets((ExpiringTable) table, layout.rate());
  }

  /**
   * Returns the spec of a limiter whose burst is {@code permits}, for keys of up to 64 bytes.
   *
   * @param capacity how many distinct keys may be granted permits within twice the refill time
   * @param period a whole number of milliseconds
   */
  public static SketchSpec<RateLimiter> spec(long capacity, long permits, Duration period) {
    return spec(capacity, permits, period, permits);
  }

  /**
   * As {@link #spec(long, long, Duration)}, with another burst. It must be at least what the rate
   * earns in a millisecond.
   */
  public static SketchSpec<RateLimiter> spec(
      long capacity, long permits, Duration period, long burst) {
    return spec(capacity, permits, period, burst, Checks.DEFAULT_MAX_KEY_BYTES);
  }

  /**
   * As {@link #spec(long, long, Duration, long)}, with another limit on a key's length, of at most
   * 1,024 bytes. Every key takes the space of the longest.
   */
  public static SketchSpec<RateLimiter> spec(
      long capacity, long permits, Duration period, long burst, int maxKeyBytes) {
    Rate rate = new Rate(permits, TableSize.millis("period", period), burst);
    return Spec.withRandomSeed(new RateLimiterLayout(capacity, rate, maxKeyBytes));
  }

  /**
   * Returns a view that reads {@code clock}, not the system's. Closing either closes both. The
   * clock may be in the past, as in a replay. While it is more than 100 ms ahead of the system
   * clock, calls throw {@link IllegalStateException} and change nothing.
   */
  public RateLimiter withClock(EpochClock clock) {
    return new RateLimiter(attachment, layout, clock);
  }

  /**
   * Takes one permit from a key's bucket and returns true, or returns false if there is none.
   *
   * @throws SketchFullException if more keys are active than the capacity; nothing is taken
   */
  public boolean tryAcquire(long key) {
    return acquire(hasher.view(key), 1);
  }

  /** As {@link #tryAcquire(long)}, for text. */
  public boolean tryAcquire(CharSequence key) {
    return acquire(hasher.view(key), 1);
  }

  /** As {@link #tryAcquire(long)}, for an array. */
  public boolean tryAcquire(byte[] key) {
    return tryAcquire(key, 0, key.length);
  }

  /** As {@link #tryAcquire(long)}, for a range of an array. */
  public boolean tryAcquire(byte[] key, int offset, int length) {
    return tryAcquire(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #tryAcquire(long)}, for a buffer's remaining bytes. */
  public boolean tryAcquire(ByteBuffer key) {
    return tryAcquire(key, key.position(), key.remaining());
  }

  /** As {@link #tryAcquire(long)}, for an absolute range of a buffer. */
  public boolean tryAcquire(ByteBuffer key, int offset, int length) {
    return tryAcquire(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #tryAcquire(long)}, for a whole Agrona buffer. */
  public boolean tryAcquire(DirectBuffer key) {
    return tryAcquire(key, 0, key.capacity());
  }

  /** As {@link #tryAcquire(long)}, for a range of an Agrona buffer. */
  public boolean tryAcquire(DirectBuffer key, int offset, int length) {
    return tryAcquire(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #tryAcquire(long)}, for a range of any other buffer. */
  public <S> boolean tryAcquire(S key, long offset, long length, KeyAccess<S> access) {
    return acquire(hasher.view(key, offset, length, access), 1);
  }

  /** As {@link #tryAcquire(long)}, for all of so many permits or none: from 1 to the burst. */
  public boolean tryAcquire(long key, long permits) {
    return acquire(hasher.view(key), permits);
  }

  /** As {@link #tryAcquire(long, long)}, for text. */
  public boolean tryAcquire(CharSequence key, long permits) {
    return acquire(hasher.view(key), permits);
  }

  /** As {@link #tryAcquire(long, long)}, for an array. */
  public boolean tryAcquire(byte[] key, long permits) {
    return tryAcquire(key, 0, key.length, permits);
  }

  /** As {@link #tryAcquire(long, long)}, for a range of an array. */
  public boolean tryAcquire(byte[] key, int offset, int length, long permits) {
    return tryAcquire(key, offset, length, BufferAccess.INSTANCE, permits);
  }

  /** As {@link #tryAcquire(long, long)}, for a buffer's remaining bytes. */
  public boolean tryAcquire(ByteBuffer key, long permits) {
    return tryAcquire(key, key.position(), key.remaining(), permits);
  }

  /** As {@link #tryAcquire(long, long)}, for an absolute range of a buffer. */
  public boolean tryAcquire(ByteBuffer key, int offset, int length, long permits) {
    return tryAcquire(key, offset, length, BufferAccess.INSTANCE, permits);
  }

  /** As {@link #tryAcquire(long, long)}, for a whole Agrona buffer. */
  public boolean tryAcquire(DirectBuffer key, long permits) {
    return tryAcquire(key, 0, key.capacity(), permits);
  }

  /** As {@link #tryAcquire(long, long)}, for a range of an Agrona buffer. */
  public boolean tryAcquire(DirectBuffer key, int offset, int length, long permits) {
    return tryAcquire(key, offset, length, BufferAccess.INSTANCE, permits);
  }

  /** As {@link #tryAcquire(long, long)}, for a range of any other buffer. */
  public <S> boolean tryAcquire(
      S key, long offset, long length, KeyAccess<S> access, long permits) {
    return acquire(hasher.view(key, offset, length, access), permits);
  }

  /**
   * Returns the milliseconds until a key's bucket has a permit, or 0 if it has one now. This takes
   * and reserves nothing, so another caller may get that permit first.
   */
  public long millisToWait(long key) {
    return waitFor(hasher.view(key), 1);
  }

  /** As {@link #millisToWait(long)}, for text. */
  public long millisToWait(CharSequence key) {
    return waitFor(hasher.view(key), 1);
  }

  /** As {@link #millisToWait(long)}, for an array. */
  public long millisToWait(byte[] key) {
    return millisToWait(key, 0, key.length);
  }

  /** As {@link #millisToWait(long)}, for a range of an array. */
  public long millisToWait(byte[] key, int offset, int length) {
    return millisToWait(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #millisToWait(long)}, for a buffer's remaining bytes. */
  public long millisToWait(ByteBuffer key) {
    return millisToWait(key, key.position(), key.remaining());
  }

  /** As {@link #millisToWait(long)}, for an absolute range of a buffer. */
  public long millisToWait(ByteBuffer key, int offset, int length) {
    return millisToWait(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #millisToWait(long)}, for a whole Agrona buffer. */
  public long millisToWait(DirectBuffer key) {
    return millisToWait(key, 0, key.capacity());
  }

  /** As {@link #millisToWait(long)}, for a range of an Agrona buffer. */
  public long millisToWait(DirectBuffer key, int offset, int length) {
    return millisToWait(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #millisToWait(long)}, for a range of any other buffer. */
  public <S> long millisToWait(S key, long offset, long length, KeyAccess<S> access) {
    return waitFor(hasher.view(key, offset, length, access), 1);
  }

  /** As {@link #millisToWait(long)}, for so many permits: from 1 to the burst. */
  public long millisToWait(long key, long permits) {
    return waitFor(hasher.view(key), permits);
  }

  /** As {@link #millisToWait(long, long)}, for text. */
  public long millisToWait(CharSequence key, long permits) {
    return waitFor(hasher.view(key), permits);
  }

  /** As {@link #millisToWait(long, long)}, for an array. */
  public long millisToWait(byte[] key, long permits) {
    return millisToWait(key, 0, key.length, permits);
  }

  /** As {@link #millisToWait(long, long)}, for a range of an array. */
  public long millisToWait(byte[] key, int offset, int length, long permits) {
    return millisToWait(key, offset, length, BufferAccess.INSTANCE, permits);
  }

  /** As {@link #millisToWait(long, long)}, for a buffer's remaining bytes. */
  public long millisToWait(ByteBuffer key, long permits) {
    return millisToWait(key, key.position(), key.remaining(), permits);
  }

  /** As {@link #millisToWait(long, long)}, for an absolute range of a buffer. */
  public long millisToWait(ByteBuffer key, int offset, int length, long permits) {
    return millisToWait(key, offset, length, BufferAccess.INSTANCE, permits);
  }

  /** As {@link #millisToWait(long, long)}, for a whole Agrona buffer. */
  public long millisToWait(DirectBuffer key, long permits) {
    return millisToWait(key, 0, key.capacity(), permits);
  }

  /** As {@link #millisToWait(long, long)}, for a range of an Agrona buffer. */
  public long millisToWait(DirectBuffer key, int offset, int length, long permits) {
    return millisToWait(key, offset, length, BufferAccess.INSTANCE, permits);
  }

  /** As {@link #millisToWait(long, long)}, for a range of any other buffer. */
  public <S> long millisToWait(S key, long offset, long length, KeyAccess<S> access, long permits) {
    return waitFor(hasher.view(key, offset, length, access), permits);
  }

  /**
   * Asks for one permit for each key in order, and sets {@code answers[i]} to whether it was
   * granted.
   */
  public void tryAcquireEach(long[] keys, boolean[] answers) {
    tryAcquireEach(keys, 0, keys.length, answers);
  }

  /** As {@link #tryAcquireEach(long[], boolean[])}, for the same range of both arrays. */
  public void tryAcquireEach(long[] keys, int offset, int length, boolean[] answers) {
    Checks.covers("answers", answers.length, offset + length);
    updateEach(hasher.groups(keys, offset, length), ACQUIRE, answers);
  }

  /** As {@link #tryAcquireEach(long[], boolean[])}, for keys of any type. */
  public void tryAcquireEach(KeyBatch keys, boolean[] answers) {
    Checks.covers("answers", answers.length, keys.size());
    updateEach(hasher.groups(keys), ACQUIRE, answers);
  }

  private boolean acquire(KeyView key, long permits) {
    try (key) {
      beforeUpdate();
      return buckets.tryAcquire(key, permits);
    }
  }

  private long waitFor(KeyView key, long permits) {
    try (key) {

      return buckets.millisToWait(key, permits);
    }
  }
}
