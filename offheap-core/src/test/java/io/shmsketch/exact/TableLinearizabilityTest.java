package io.shmsketch.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.UpdateRefusedException;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Records short concurrent histories, each on a new key, and searches for a sequential order that
 * explains each. The clock moves between histories and inside them, and the tables grow or expire.
 */
class TableLinearizabilityTest {
  private static final int THREADS = 2;
  private static final int CALLS = 6;
  private static final int HISTORIES = 1000;
  private static final int MIN_OVERLAPS = Effort.of(300, 1000);
  private static final int TTL = 3;

  /**
   * Unlike no TTL at all, this has the clock read, and so makes calls overlap on a busy machine.
   */
  private static final int ENDLESS = Integer.MAX_VALUE;

  private static final long SWING = 1L << 62;
  private static final long ABSENT = Long.MIN_VALUE;

  private final AtomicLong time = new AtomicLong();

  @SuppressWarnings("ThreadPriorityCheck") // There may be more threads than free cores.
  private final EpochClock clock =
      () -> {
        long reading = time.get();
        if (ThreadLocalRandom.current().nextInt(8) == 0) {
          Thread.yield();
        }
        return reading;
      };

  /** Makes a call of some kind on a key, and returns its result. */
  private interface Subject {
    long call(int kind, long key);
  }

  /**
   * Says what a call of some kind does to a key's state when it takes effect. A new life or a grant
   * is dated from when the call read the clock, which may be a little earlier.
   */
  private interface Model {
    State call(int kind, State state, long read, long now);
  }

  /** A key's value until a deadline, and the result of the call that left it so. */
  private record State(long value, long deadline, long result) {}

  private record Call(int kind, long began, long ended, long earliest, long latest, long result) {}

  @ParameterizedTest
  @ValueSource(ints = {ENDLESS, TTL})
  void aSet(int ttl) {
    ExactSet set = ExactSet.spec(1, Duration.ofMillis(ttl)).allocateDirect().withClock(clock);
    check(
        (kind, key) ->
            (kind == 0 ? set.contains(key) : kind == 1 ? set.remove(key) : set.add(key)) ? 1 : 0,
        (kind, state, read, now) -> {
          boolean held = now < state.deadline;
          return switch (kind) {
            case 0 -> new State(0, state.deadline, held ? 1 : 0);
            case 1 -> new State(0, ABSENT, held ? 1 : 0);
            default -> new State(0, held ? state.deadline : deadline(ttl, read), held ? 0 : 1);
          };
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {ENDLESS, TTL})
  void counters(int ttl) {
    CounterMap map = CounterMap.spec(1, Duration.ofMillis(ttl)).allocateDirect().withClock(clock);
    long[] amounts = {0, 0, 1, SWING, -SWING};
    check(
        (kind, key) -> {
          try {
            return kind == 0
                ? map.get(key)
                : kind == 1 ? map.remove(key) : map.addAndGet(key, amounts[kind]);
          } catch (UpdateRefusedException overflow) {
            return -1;
          }
        },
        (kind, state, read, now) -> {
          boolean held = now < state.deadline;
          long count = held ? state.value : 0;
          long sum = count + amounts[kind];
          if (kind < 2) {
            return new State(count, kind == 0 ? state.deadline : ABSENT, count);
          }
          return sum < count != amounts[kind] < 0
              ? new State(count, state.deadline, -1)
              : new State(sum, held ? state.deadline : deadline(ttl, read), sum);
        });
  }

  /** A permit takes a millisecond to earn, and the model's deadline is when the bucket is full. */
  @Test
  void aRateLimiter() {
    int burst = 2;
    RateLimiter limiter =
        RateLimiter.spec(100, 1, Duration.ofMillis(1), burst).allocateDirect().withClock(clock);
    check(
        (kind, key) ->
            kind == 0 ? limiter.millisToWait(key) : limiter.tryAcquire(key, 1 + kind % 2) ? 1 : 0,
        (kind, state, read, now) -> {
          int permits = 1 + kind % 2;
          long fullAt = Math.max(state.deadline, read) + permits;
          long wait = Math.max(0, Math.max(state.deadline, now) + permits - burst - now);
          if (kind == 0) {
            return new State(0, state.deadline, wait);
          }
          return wait == 0 ? new State(0, fullAt, 1) : new State(0, state.deadline, 0);
        });
  }

  private static long deadline(int ttl, long now) {
    return now + ttl;
  }

  private void check(Subject subject, Model model) {
    // A scheduler may keep the threads on one core for a while, and then no calls overlap. So each
    // call also gives way to the other thread from inside, when it reads the clock.
    long overlaps = 0;
    for (int round = 0; round < 200 && overlaps < MIN_OVERLAPS; round++) {
      Call[][][] histories = record(subject, (long) round * HISTORIES);
      for (Call[][] history : histories) {
        if (!explains(model, history, new int[THREADS], new State(0, ABSENT, 0), 0)) {
          throw new AssertionError("no order explains " + Arrays.deepToString(history));
        }
        overlaps += Arrays.stream(history[0]).filter(call -> call.ended > call.began + 1).count();
      }
    }
    assertThat(overlaps).as("calls that overlapped another").isGreaterThanOrEqualTo(MIN_OVERLAPS);
  }

  @SuppressWarnings("ThreadPriorityCheck") // There may be more threads than free cores.
  private Call[][][] record(Subject subject, long firstKey) {
    Call[][][] histories = new Call[HISTORIES][THREADS][CALLS];
    AtomicLong order = new AtomicLong();
    AtomicLongArray reached = new AtomicLongArray(THREADS);
    Race.run(
        THREADS,
        thread -> {
          SplittableRandom random = new SplittableRandom(firstKey + thread);
          try {
            for (int history = 0; history < HISTORIES; history++) {
              reached.set(thread, history);
              while (reached.get(1 - thread) < history) {
                Thread.yield();
              }
              for (int i = 0; i < CALLS; i++) {
                int kind = random.nextInt(5);
                long earliest = time.addAndGet(random.nextInt(2));
                long began = order.incrementAndGet();
                long result = subject.call(kind, firstKey + history);
                histories[history][thread][i] =
                    new Call(kind, began, order.incrementAndGet(), earliest, time.get(), result);
              }
            }
          } finally {
            reached.set(thread, HISTORIES);
          }
        });
    return histories;
  }

  /**
   * Tries as the next call each that began before the others had ended, at each time during it.
   * Time never goes back along the order.
   */
  private static boolean explains(
      Model model, Call[][] history, int[] next, State state, long now) {
    int[] waiting = IntStream.range(0, THREADS).filter(thread -> next[thread] < CALLS).toArray();
    for (int thread : waiting) {
      Call call = history[thread][next[thread]];
      int[] rest = next.clone();
      rest[thread]++;
      boolean first = Arrays.stream(waiting).allMatch(t -> history[t][next[t]].ended > call.began);
      for (long at = Math.max(now, call.earliest); first && at <= call.latest; at++) {
        long time = at;
        if (LongStream.rangeClosed(call.earliest, at)
            .mapToObj(read -> model.call(call.kind, state, read, time))
            .filter(after -> after.result == call.result)
            .distinct()
            .anyMatch(after -> explains(model, history, rest, after, time))) {
          return true;
        }
      }
    }
    return waiting.length == 0;
  }
}
