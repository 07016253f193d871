package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchFullException;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A writer is stopped in the middle of an update, and wakes when every slot of the ring has been
 * reused. The new records hold the very values that it expects, and it must not change one.
 */
class StoppedAcrossLapsTest {
  private static final int TIME = 0;
  private static final int STEPS = 1;
  private static final int HOLD = 2;
  private static final int HOLDING = 3;

  private static final int CAPACITY = 8;
  private static final Duration TTL = Duration.ofSeconds(1);
  private static final long STEP_MILLIS = 200;

  /** The limiter's burst is two permits, so its records live as long as the others. */
  private static final long PERMIT_MILLIS = TTL.toMillis() / 4;

  @TempDir Path directory;

  private record Tables(ExactSet set, CounterMap counters, RateLimiter limiter) {
    static Tables open(SketchStore store, SharedLongs shared) throws IOException {
      EpochClock clock = () -> shared.get(TIME);
      Duration period = Duration.ofMillis(PERMIT_MILLIS);
      return new Tables(
          store.openOrCreate("set", ExactSet.spec(CAPACITY, TTL)).withClock(clock),
          store.openOrCreate("counters", CounterMap.spec(CAPACITY, TTL)).withClock(clock),
          store
              .openOrCreate("limiter", RateLimiter.spec(CAPACITY / 2, 1, period, 2))
              .withClock(clock));
    }
  }

  @Test
  void noReusedSlotIsChanged() throws IOException {
    SharedLongs shared = new SharedLongs(directory.resolve("shared"));
    try (SketchStore store = SketchStore.open(directory.resolve("store"));
        ChildJvm writer = ChildJvm.start(List.of("-Xint"), Writer.class, directory)) {
      Tables tables = Tables.open(store, shared);
      for (int round = 1; round <= 400; round++) {
        long steps = shared.get(STEPS);
        await(writer, () -> shared.get(STEPS) > steps + 2);
        writer.stop();
        shared.set(HOLD, round);
        long keys = 0;
        for (int lap = 0; lap <= round % 3; lap++) {
          shared.getAndAdd(TIME, TTL.toMillis());
          keys = fill(tables.set::add);
          assertThat(fill(key -> tables.counters.addAndGet(key, 1))).isEqualTo(keys);
          assertThat(fill(tables.limiter::tryAcquire)).isEqualTo(keys).isGreaterThan(CAPACITY);
        }
        long filledAt = shared.get(TIME);
        writer.resume();
        await(writer, () -> shared.get(HOLDING) == shared.get(HOLD));
        long wait = filledAt + PERMIT_MILLIS - shared.get(TIME);
        assertThat(LongStream.range(0, keys))
            .allMatch(key -> tables.set.contains(key) && tables.counters.get(key) == 1)
            .allMatch(key -> tables.limiter.millisToWait(key, 2) == wait);
        shared.getAndAdd(TIME, TTL.toMillis());
        shared.set(HOLD, 0);
      }
    }
  }

  /** Adds keys until the table is full, and returns how many it took. */
  private static long fill(LongConsumer add) {
    long key = 0;
    try {
      for (; key < 100L * CAPACITY; key++) {
        add.accept(key);
      }
    } catch (SketchFullException full) {
      return key;
    }
    throw new AssertionError("the table is never full");
  }

  private static void await(ChildJvm writer, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      writer.requireAlive();
      LockSupport.parkNanos(50_000);
    }
  }

  /** Makes and changes a record in each table, again and again, except while it is told to hold. */
  static final class Writer {
    public static void main(String[] args) throws IOException {
      ChildJvm.exitWithParent();
      SharedLongs shared = new SharedLongs(Path.of(args[0], "shared"));
      Tables tables = Tables.open(SketchStore.open(Path.of(args[0], "store")), shared);
      for (long key = -1; tables.set.isLive(); key--) {
        long hold = shared.get(HOLD);
        if (hold != 0) {
          shared.set(HOLDING, hold);
          LockSupport.parkNanos(50_000);
          continue;
        }
        shared.getAndAdd(TIME, STEP_MILLIS);
        try {
          tables.set.add(key);
          tables.set.remove(key);
          for (int twice = 0; twice < 2; twice++) {
            tables.counters.addAndGet(key, 1);
            tables.limiter.tryAcquire(key);
          }
        } catch (SketchFullException whileStopped) {
          // The test has filled the table, and checks it next.
        }
        shared.getAndAdd(STEPS, 1);
      }
    }
  }
}
