package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.exact.RateLimiter;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * A step takes a permit from a bucket that all lanes share, and some steps empty a bucket of their
 * own. A run is too short to earn a permit, so the time to refill a bucket shows how many were
 * taken.
 */
final class RateLimiterWorkload extends Workload<RateLimiter> implements Samples.Filler {
  private static final Duration PERIOD = WINDOW.multipliedBy(2);
  private static final int SHARED = 50;
  private static final int EVERY = 64;

  RateLimiterWorkload() {
    super(
        "rate-limiter",
        () -> RateLimiter.spec(MAX_STEPS / EVERY + SHARED, 1, PERIOD, MAX_STEPS, Long.BYTES));
  }

  @Override
  void step(RateLimiter limiter, long key) {
    require(limiter.tryAcquire(-1 - key % SHARED), "a request within the limit was refused");
    if (key % EVERY == 0) {
      require(limiter.tryAcquire(key, MAX_STEPS), "a new bucket was not full");
      require(!limiter.tryAcquire(key), "the limit was passed");
    }
  }

  @Override
  boolean shows(RateLimiter limiter, long key, int missing) {
    return limiter.millisToWait(-1 - key % SHARED, MAX_STEPS) > 0
        && (key % EVERY != 0 || limiter.millisToWait(key) > 0);
  }

  @Override
  void check(RateLimiter limiter, Ledger ledger) {
    require(
        ledger.acknowledged().allMatch(key -> key % EVERY != 0 || limiter.millisToWait(key) > 0),
        "an empty bucket was lost");
    long taken =
        LongStream.range(-SHARED, 0)
            .map(key -> -Math.floorDiv(-limiter.millisToWait(key, MAX_STEPS), PERIOD.toMillis()))
            .sum();
    long extra = taken - ledger.acknowledged().count();
    require(extra >= 0 && extra <= ledger.doubts(), "the permits taken are off by " + extra);
  }

  @Override
  public void add(Sketch limiter, long[] keys) {
    Arrays.stream(keys).forEach(key -> ((RateLimiter) limiter).tryAcquire(Samples.bytesOf(key)));
  }

  @Override
  public boolean holds(Sketch limiter, long[] keys) {
    long burst = Objects.requireNonNull(limiter.spec().parameters().get("burst")).longValue();
    return Arrays.stream(keys)
        .allMatch(key -> ((RateLimiter) limiter).millisToWait(Samples.bytesOf(key), burst) > 0);
  }
}
