package io.shmsketch.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Adds, freezes and copies that race with writers. */
class TableRaceTest {
  private static final int WRITERS = 2;
  private static final int HOT_KEYS = 3;

  /** Every second update makes a new key, and the others add to a few hot ones. */
  private static long keyOf(long step) {
    return step % 2 == 0 ? step : -1 - step % HOT_KEYS;
  }

  private static long total(CounterMap map) {
    long[] total = {0};
    map.forEach((key, count) -> total[0] += count);
    return total[0];
  }

  private static void awaitSteps(AtomicLong steps, long wanted) {
    while (steps.get() < wanted) {
      Thread.onSpinWait();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCopyAfterAFreezeHasExactlyTheUpdatesThatSucceeded(boolean expires) {
    int limit = 4000;
    SketchSpec<CounterMap> spec =
        expires ? CounterMap.spec(limit, Duration.ofDays(1), 8) : CounterMap.spec(1);
    for (int round = 0; round < Effort.of(20, 60); round++) {
      CounterMap map = spec.allocateDirect();
      CounterMap copy = spec.allocateDirect();
      AtomicLong steps = new AtomicLong();
      AtomicLong succeeded = new AtomicLong();
      long freezeAt = round * 20L;
      Race.run(
          WRITERS + 1,
          thread -> {
            if (thread == WRITERS) {
              awaitSteps(steps, freezeAt);
              StatusWords.set(SketchCopies.memoryOf(map), StatusWords.CLAIM, 1);
              map.freezeForCopy();
              map.copyEntriesTo(copy);
              return;
            }
            try {
              while (true) {
                long step = steps.getAndIncrement();
                map.addAndGet(keyOf(step % limit), 1);
                succeeded.incrementAndGet();
              }
            } catch (SketchRetiredException frozen) {
              steps.set(Long.MAX_VALUE / 2);
            }
          });
      assertThat(total(copy)).isEqualTo(succeeded.get()).isEqualTo(total(map));
    }
  }

  /** The threads meet before each key, so they also race to split each bucket. */
  @Test
  void racersAddEachKeyOnceWhileBucketsSplit() throws IOException {
    int keys = 8000;
    ExactSet set = ExactSet.spec(1).allocateDirect();
    AtomicLong arrivals = new AtomicLong();
    AtomicLong wins = new AtomicLong();
    Race.run(
        WRITERS,
        thread -> {
          for (long key = 0; key < keys; key++) {
            arrivals.incrementAndGet();
            // The wait is bounded, since a busy machine may run only one of the threads.
            for (int spin = 0; spin < 2000 && arrivals.get() < WRITERS * (key + 1); spin++) {
              Thread.onSpinWait();
            }
            wins.addAndGet(set.add(key) ? 1 : 0);
          }
        });
    set.verify();
    assertThat(wins.get()).isEqualTo(set.size()).isEqualTo(keys);
    assertThat(set.removeAll(LongStream.range(0, keys).toArray())).isEqualTo(keys);
    assertThat(set.table().room.fill()).as("what the losers leaked").isZero();
  }

  @Test
  void anExportOfAGrowingTableHoldsEveryEarlierKey() {
    ExactSet set = ExactSet.spec(1).allocateDirect();
    AtomicLong added = new AtomicLong();
    int keys = Effort.of(15_000, 50_000);
    Race.run(
        2,
        thread -> {
          for (long before = 0; before < keys; before = added.get()) {
            if (thread == 0) {
              set.add(before);
              added.incrementAndGet();
            } else {
              ExactSet copy = Sketch.fromBytes(set.toByteArray(), ExactSet.class);
              assertThat(LongStream.range(0, before).allMatch(copy::contains)).isTrue();
            }
          }
        });
    assertThat(set.size()).isEqualTo(keys);
  }

  /** The few blocks are reused during each export, as keys are renewed and others expire. */
  @Test
  void anExportOfAChurningTableHoldsEveryKeyThatStays() {
    AtomicLong time = new AtomicLong();
    AtomicBoolean done = new AtomicBoolean();
    ExactMap map = ExactMap.spec(2 * HOT_KEYS).allocateDirect().withClock(time::get);
    byte[][] values = new byte[HOT_KEYS][20_000];
    for (int key = 0; key < HOT_KEYS; key++) {
      Arrays.fill(values[key], (byte) key);
      map.put(key, values[key]);
    }
    Race.run(
        2,
        thread -> {
          while (thread == 0 && !done.get()) {
            long step = time.incrementAndGet();
            map.put(step % HOT_KEYS, values[(int) (step % HOT_KEYS)]);
            map.put(-step, new byte[100], Duration.ofMillis(2));
          }
          try {
            for (int round = 0; thread == 1 && round < Effort.of(200, 1000); round++) {
              awaitSteps(time, round);
              ExactMap copy = Sketch.fromBytes(map.toByteArray(), ExactMap.class);
              for (int key = 0; key < HOT_KEYS; key++) {
                assertThat(Arrays.mismatch(copy.get(key), values[key])).isEqualTo(-1);
              }
            }
          } finally {
            done.set(true);
          }
        });
  }

  /** Each value repeats one byte, so a reader that copied a reused block would see a mixture. */
  @Test
  void aReaderNeverSeesAValueThatNobodyPut() throws IOException {
    ExactMap map = ExactMap.spec(1).allocateDirect();
    LongStream.range(0, HOT_KEYS).forEach(key -> map.put(key, new byte[] {(byte) key}));
    AtomicLong reads = new AtomicLong();
    AtomicLong writes = new AtomicLong();
    int each = Effort.of(30_000, 100_000);
    Race.run(
        2,
        thread -> {
          Value seen = new Value();
          try {
            for (long step = 0; reads.get() < each || writes.get() < each; step++) {
              long key = step % HOT_KEYS;
              if (thread == 0) {
                byte[] value = new byte[step / 100 % 2 == 0 ? 3000 : 100];
                Arrays.fill(value, (byte) (step % 40 * HOT_KEYS + key));
                map.put(key, value);
                writes.incrementAndGet();
              } else {
                assertThat(map.get(key, seen)).isTrue();
                byte first = seen.array()[0];
                assertThat(first % HOT_KEYS == key && first == seen.array()[seen.length() - 1])
                    .isTrue();
                reads.incrementAndGet();
              }
            }
          } finally {
            reads.set(Long.MAX_VALUE / 2);
            writes.set(Long.MAX_VALUE / 2);
          }
        });
    map.verify();
  }

  @Test
  void racersNeverTakeACounterOutOfItsRangeAndAreNeverRefusedInside() {
    CounterMap exposure = CounterMap.spec(1).allocateDirect();
    Race.run(
        WRITERS,
        thread -> {
          for (int order = 0; order < 50_000; order++) {
            assertThat(exposure.tryAdd("account", 400, 0, 1000)).isTrue();
            assertThat(exposure.tryAdd("account", 700, 0, 1000)).isFalse();
            assertThat(exposure.addAndGet("account", -400)).isIn(0L, 400L);
          }
        });
  }
}
