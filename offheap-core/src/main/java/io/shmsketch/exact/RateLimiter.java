package io.shmsketch.exact;

import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.legacy.OldRate;
import io.shmsketch.internal.legacy.OldTable;
import io.shmsketch.internal.table.Item;
import io.shmsketch.internal.table.Lookup;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * Grants permits to keys, within a {@link RateLimit} that all processes share. A call may give its
 * own limit, as for a client's tier, or use the one in the spec. A refusal takes nothing.
 *
 * <p>What a key has used is kept when its limit changes. A key takes space only until its limits
 * are whole again. Time is counted in whole milliseconds.
 */
public final class RateLimiter extends ExactTable {
  private static final Step<RateLimiter, boolean[]> ACQUIRE =
      (limiter, key, answers, i) ->
          answer(answers, i, limiter.charge(key, 1, rulesOf(limiter.own), null));

  private final @Nullable RateLimit own;

  RateLimiter(Attachment attachment, RateLimiterLayout layout, OldTable.@Nullable Shape old) {
    super(attachment, layout, old);
    this.own = layout.rate() == null ? null : new RateLimit(layout.rate());
  }

  private RateLimiter(RateLimiter viewed, EpochClock clock) {
    super(viewed, clock);
    this.own = viewed.own;
  }

  /**
   * Returns the spec of a limiter whose calls each give their limit. It starts with room for {@code
   * capacity} keys of 24 bytes, and takes keys of up to 1,024.
   */
  public static SketchSpec<RateLimiter> spec(long capacity) {
    return Spec.withRandomSeed(new RateLimiterLayout(TableSize.of(capacity), null));
  }

  /**
   * As {@link #spec(long)}, with {@link RateLimit#of(long, Duration) a rate} for calls that give
   * none.
   */
  public static SketchSpec<RateLimiter> spec(long capacity, long permits, Duration period) {
    return spec(capacity, permits, period, permits);
  }

  /** As {@link #spec(long, long, Duration)}, with another burst. */
  public static SketchSpec<RateLimiter> spec(
      long capacity, long permits, Duration period, long burst) {
    return spec(TableSize.of(capacity), RateLimit.of(permits, period, burst));
  }

  /**
   * As {@link #spec(long, long, Duration, long)}, with another limit on a key's length, of at most
   * 16,384 bytes. It starts with room for keys of that length, or of 1,024 bytes if that is less.
   */
  public static SketchSpec<RateLimiter> spec(
      long capacity, long permits, Duration period, long burst, int maxKeyBytes) {
    return spec(TableSize.forLongest(capacity, maxKeyBytes), RateLimit.of(permits, period, burst));
  }

  private static SketchSpec<RateLimiter> spec(TableSize size, RateLimit limit) {
    return Spec.withRandomSeed(new RateLimiterLayout(size, limit.rules[0]));
  }

  @Override
  public RateLimiter withClock(EpochClock clock) {
    return new RateLimiter(current(), clock);
  }

  /**
   * Takes one permit of the spec's limit and returns true, or returns false if there is none.
   *
   * @throws SketchFullException if the key is new, and the limiter is full and cannot grow
   */
  public boolean tryAcquire(long key) {
    return acquire(hasher.view(key), 1, own, null);
  }

  /** As {@link #tryAcquire(long)}, for text. */
  public boolean tryAcquire(CharSequence key) {
    return acquire(hasher.view(key), 1, own, null);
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
    return acquire(hasher.view(key, offset, length, access), 1, own, null);
  }

  /** As {@link #tryAcquire(long)}, for a reusable key. */
  public boolean tryAcquire(Key key) {
    return acquire(hasher.view(key), 1, own, null);
  }

  /** As {@link #tryAcquire(long)}, for all of so many permits or none. */
  public boolean tryAcquire(long key, long permits) {
    return acquire(hasher.view(key), permits, own, null);
  }

  /** As {@link #tryAcquire(long, long)}, for text. */
  public boolean tryAcquire(CharSequence key, long permits) {
    return acquire(hasher.view(key), permits, own, null);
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
    return acquire(hasher.view(key, offset, length, access), permits, own, null);
  }

  /** As {@link #tryAcquire(long, long)}, for a reusable key. */
  public boolean tryAcquire(Key key, long permits) {
    return acquire(hasher.view(key), permits, own, null);
  }

  /** As {@link #tryAcquire(long, long)}, within a limit: from each of its parts, or from none. */
  public boolean tryAcquire(long key, long permits, RateLimit limit) {
    return acquire(hasher.view(key), permits, limit, null);
  }

  /** As {@link #tryAcquire(long, long, RateLimit)}, for text. */
  public boolean tryAcquire(CharSequence key, long permits, RateLimit limit) {
    return acquire(hasher.view(key), permits, limit, null);
  }

  /** As {@link #tryAcquire(long, long, RateLimit)}, for an array. */
  public boolean tryAcquire(byte[] key, long permits, RateLimit limit) {
    return acquire(hasher.view(key), permits, limit, null);
  }

  /** As {@link #tryAcquire(long, long, RateLimit)}, for a reusable key. */
  public boolean tryAcquire(Key key, long permits, RateLimit limit) {
    return acquire(hasher.view(key), permits, limit, null);
  }

  /**
   * As {@link #tryAcquire(long, long, RateLimit)}, and fills in the whole decision. Here 0 permits
   * may be asked for, which takes nothing.
   */
  public boolean tryAcquire(long key, long permits, RateLimit limit, RateDecision decision) {
    return acquire(hasher.view(key), permits, limit, decision);
  }

  /** As {@link #tryAcquire(long, long, RateLimit, RateDecision)}, for text. */
  public boolean tryAcquire(
      CharSequence key, long permits, RateLimit limit, RateDecision decision) {
    return acquire(hasher.view(key), permits, limit, decision);
  }

  /** As {@link #tryAcquire(long, long, RateLimit, RateDecision)}, for an array. */
  public boolean tryAcquire(byte[] key, long permits, RateLimit limit, RateDecision decision) {
    return acquire(hasher.view(key), permits, limit, decision);
  }

  /** As {@link #tryAcquire(long, long, RateLimit, RateDecision)}, for a reusable key. */
  public boolean tryAcquire(Key key, long permits, RateLimit limit, RateDecision decision) {
    return acquire(hasher.view(key), permits, limit, decision);
  }

  /**
   * Returns the milliseconds until the spec's limit has a permit for a key, or 0 if it has one now.
   * This takes and reserves nothing, so another caller may get that permit first.
   */
  public long millisToWait(long key) {
    return waitFor(hasher.view(key), 1, own);
  }

  /** As {@link #millisToWait(long)}, for text. */
  public long millisToWait(CharSequence key) {
    return waitFor(hasher.view(key), 1, own);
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
    return waitFor(hasher.view(key, offset, length, access), 1, own);
  }

  /** As {@link #millisToWait(long)}, for a reusable key. */
  public long millisToWait(Key key) {
    return waitFor(hasher.view(key), 1, own);
  }

  /**
   * As {@link #millisToWait(long)}, for so many permits. More than the burst gives {@code
   * Long.MAX_VALUE}.
   */
  public long millisToWait(long key, long permits) {
    return waitFor(hasher.view(key), permits, own);
  }

  /** As {@link #millisToWait(long, long)}, for text. */
  public long millisToWait(CharSequence key, long permits) {
    return waitFor(hasher.view(key), permits, own);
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
    return waitFor(hasher.view(key, offset, length, access), permits, own);
  }

  /** As {@link #millisToWait(long, long)}, for a reusable key. */
  public long millisToWait(Key key, long permits) {
    return waitFor(hasher.view(key), permits, own);
  }

  /** As {@link #millisToWait(long, long)}, within a limit. */
  public long millisToWait(long key, long permits, RateLimit limit) {
    return waitFor(hasher.view(key), permits, limit);
  }

  /** As {@link #millisToWait(long, long, RateLimit)}, for text. */
  public long millisToWait(CharSequence key, long permits, RateLimit limit) {
    return waitFor(hasher.view(key), permits, limit);
  }

  /** As {@link #millisToWait(long, long, RateLimit)}, for an array. */
  public long millisToWait(byte[] key, long permits, RateLimit limit) {
    return waitFor(hasher.view(key), permits, limit);
  }

  /** As {@link #millisToWait(long, long, RateLimit)}, for a reusable key. */
  public long millisToWait(Key key, long permits, RateLimit limit) {
    return waitFor(hasher.view(key), permits, limit);
  }

  /** Returns the most permits that one request of a key would get now. */
  public long available(long key, RateLimit limit) {
    return availableTo(hasher.view(key), limit);
  }

  /** As {@link #available(long, RateLimit)}, for text. */
  public long available(CharSequence key, RateLimit limit) {
    return availableTo(hasher.view(key), limit);
  }

  /** As {@link #available(long, RateLimit)}, for an array. */
  public long available(byte[] key, RateLimit limit) {
    return availableTo(hasher.view(key), limit);
  }

  /** As {@link #available(long, RateLimit)}, for a reusable key. */
  public long available(Key key, RateLimit limit) {
    return availableTo(hasher.view(key), limit);
  }

  /**
   * Gives back permits that a key was granted and did not use. It never has more than its limit.
   */
  public void refund(long key, long permits, RateLimit limit) {
    giveBack(hasher.view(key), permits, limit);
  }

  /** As {@link #refund(long, long, RateLimit)}, for text. */
  public void refund(CharSequence key, long permits, RateLimit limit) {
    giveBack(hasher.view(key), permits, limit);
  }

  /** As {@link #refund(long, long, RateLimit)}, for an array. */
  public void refund(byte[] key, long permits, RateLimit limit) {
    giveBack(hasher.view(key), permits, limit);
  }

  /** As {@link #refund(long, long, RateLimit)}, for a reusable key. */
  public void refund(Key key, long permits, RateLimit limit) {
    giveBack(hasher.view(key), permits, limit);
  }

  /** Forgets all that a key has used, and returns whether there was anything. */
  public boolean remove(long key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for text. */
  public boolean remove(CharSequence key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for an array. */
  public boolean remove(byte[] key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for a reusable key. */
  public boolean remove(Key key) {
    return removeKey(hasher.view(key));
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
    runBatch(hasher.groups(keys, offset, length), true, ACQUIRE, answers);
  }

  /** As {@link #tryAcquireEach(long[], boolean[])}, for keys of any type. */
  public void tryAcquireEach(KeyBatch keys, boolean[] answers) {
    Checks.covers("answers", answers.length, keys.size());
    runBatch(hasher.groups(keys), true, ACQUIRE, answers);
  }

  @Override
  Item convert(byte[] key, long number, long deadline, long now) {
    Rule rate = rulesOf(own)[0];
    long[] used = new OldRate(rate.permits(), rate.period()).used(number, deadline - now);
    long[] account = Usage.account(rate, Math.min(used[0], rate.burst()), used[1], now);
    return Item.of(key, account[account.length - 1], account);
  }

  @Override
  boolean isValid(Item item) {
    return item.valueLength() % (Usage.WORDS * Long.BYTES) == 0;
  }

  private boolean acquire(
      KeyView key, long permits, @Nullable RateLimit limit, @Nullable RateDecision decision) {
    try (key) {
      Checks.inRange("permits", permits, decision == null ? 1 : 0, Long.MAX_VALUE);
      return charge(key, permits, rulesOf(limit), decision);
    }
  }

  private void giveBack(KeyView key, long permits, RateLimit limit) {
    try (key) {
      charge(key, -Checks.inRange("permits", permits, 1, Long.MAX_VALUE), limit.rules, null);
    }
  }

  /** Takes permits if every rule has them, or gives them back if they are negative. */
  private boolean charge(KeyView key, long permits, Rule[] rules, @Nullable RateDecision decision) {
    while (true) {
      Table table = tableForUpdate();
      Lookup entry = table.readForUpdate(key);
      long now = table.timeOfUpdate(entry);
      int accounts = Usage.load(entry, rules, now);
      boolean granted = permits <= Usage.available(entry, rules);
      if (granted
          && permits != 0
          && !store(
              table, entry, accounts, Usage.charge(entry, rules, accounts, permits, now), now)) {
        continue;
      }
      if (decision != null) {
        long wait = granted ? 0 : Usage.millisToWait(entry, rules, permits, now);
        Usage.describe(entry, rules, permits, wait, now, decision);
      }
      return granted;
    }
  }

  private static boolean store(Table table, Lookup entry, int accounts, long deadline, long now) {
    if (deadline > now) {
      return table.putDraft(entry, deadline, accounts * Usage.WORDS);
    }
    return !entry.isPresent() || table.remove(entry);
  }

  private long waitFor(KeyView key, long permits, @Nullable RateLimit limit) {
    try (key) {
      Checks.inRange("permits", permits, 1, Long.MAX_VALUE);
      Lookup entry = look(key, rulesOf(limit));
      return Usage.millisToWait(entry, rulesOf(limit), permits, entry.timeIfRead());
    }
  }

  private long availableTo(KeyView key, RateLimit limit) {
    try (key) {
      return Usage.available(look(key, limit.rules), limit.rules);
    }
  }

  private Lookup look(KeyView key, Rule[] rules) {
    Table table = table();
    Lookup entry = table.read(key);
    Usage.load(entry, rules, table.timeOfQuery(entry));
    return entry;
  }

  private static Rule[] rulesOf(@Nullable RateLimit limit) {
    if (limit == null) {
      throw new IllegalArgumentException("the call needs a RateLimit, since the spec has none");
    }
    return limit.rules;
  }
}
