package io.shmsketch.exact;

import io.shmsketch.SketchContract;
import io.shmsketch.SketchSpec;
import java.time.Duration;
import java.util.Arrays;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Nested;

/** The promises of every structure, for each table in each of its modes. */
class TableContractTest {
  private static final int CAPACITY = 1000;
  private static final Duration TTL = Duration.ofMinutes(1);
  private static final EpochClock STOPPED = () -> 1_000_000;

  abstract static class OfSets extends SketchContract<ExactSet> {
    @Override
    protected SketchSpec<ExactSet> unlikeSpec() {
      return ExactSet.spec(CAPACITY, TTL.plus(TTL));
    }

    @Override
    protected String unlikeField() {
      return "ttl";
    }

    @Override
    protected ExactSet prepared(ExactSet set) {
      return set.withClock(STOPPED);
    }

    @Override
    protected void update(ExactSet set, long key) {
      set.add(key);
    }

    @Override
    protected Object answer(ExactSet set, long key) {
      return set.contains(key);
    }

    @Override
    protected void updateAll(ExactSet set, long[] keys) {
      set.addAll(keys);
    }
  }

  abstract static class OfCounters extends SketchContract<CounterMap> {
    @Override
    protected SketchSpec<CounterMap> unlikeSpec() {
      return CounterMap.spec(CAPACITY, TTL.plus(TTL));
    }

    @Override
    protected String unlikeField() {
      return "ttl";
    }

    @Override
    protected CounterMap prepared(CounterMap map) {
      return map.withClock(STOPPED);
    }

    @Override
    protected void update(CounterMap map, long key) {
      map.addAndGet(key, 1);
    }

    @Override
    protected Object answer(CounterMap map, long key) {
      return map.get(key);
    }

    @Override
    protected void updateAll(CounterMap map, long[] keys) {
      map.addAll(keys);
    }
  }

  @Nested
  class GrowingSet extends OfSets {
    @Override
    protected SketchSpec<ExactSet> spec() {
      return ExactSet.spec(CAPACITY).withSeed(1);
    }

    @Override
    protected boolean fitsFixedBuffer() {
      return false;
    }
  }

  @Nested
  class ExpiringSet extends OfSets {
    @Override
    protected SketchSpec<ExactSet> spec() {
      return ExactSet.spec(CAPACITY, TTL).withSeed(1);
    }
  }

  @Nested
  class GrowingCounters extends OfCounters {
    @Override
    protected SketchSpec<CounterMap> spec() {
      return CounterMap.spec(CAPACITY).withSeed(1);
    }

    @Override
    protected boolean fitsFixedBuffer() {
      return false;
    }
  }

  @Nested
  class ExpiringCounters extends OfCounters {
    @Override
    protected SketchSpec<CounterMap> spec() {
      return CounterMap.spec(CAPACITY, TTL).withSeed(1);
    }
  }

  @Nested
  class Limiter extends SketchContract<RateLimiter> {
    @Override
    protected SketchSpec<RateLimiter> spec() {
      return RateLimiter.spec(CAPACITY / 2, 10, TTL).withSeed(1);
    }

    @Override
    protected RateLimiter prepared(RateLimiter limiter) {
      return limiter.withClock(STOPPED);
    }

    @Override
    protected void update(RateLimiter limiter, long key) {
      limiter.tryAcquire(key);
    }

    @Override
    protected Object answer(RateLimiter limiter, long key) {
      return limiter.millisToWait(key, 10);
    }

    @Override
    protected void updateAll(RateLimiter limiter, long[] keys) {
      limiter.tryAcquireEach(keys, new boolean[keys.length]);
    }
  }

  @Nested
  class Values extends SketchContract<ExactMap> {
    @Override
    protected SketchSpec<ExactMap> spec() {
      return ExactMap.spec(CAPACITY).withSeed(1);
    }

    @Override
    protected ExactMap prepared(ExactMap map) {
      return map.withClock(STOPPED);
    }

    @Override
    protected boolean fitsFixedBuffer() {
      return false;
    }

    /** Some of the values lie outside their buckets. */
    @Override
    protected void update(ExactMap map, long key) {
      map.put(key, new byte[key % 9 == 0 ? 300 : (int) key % 20], TTL);
    }

    @Override
    protected Object answer(ExactMap map, long key) {
      return Arrays.toString(map.get(key));
    }

    @Override
    protected void updateAll(ExactMap map, long[] keys) {
      Arrays.stream(keys).forEach(key -> update(map, key));
    }
  }
}
