package io.shmsketch.internal.kernel.theta;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.internal.memory.Memory;
import io.shmsketch.testkit.Race;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SampleTableTest {
  private static final int SLOTS = SampleTable.slotsFor(64);
  private static final int WRITERS = 2;

  private static SampleTable emptyTable() {
    return new SampleTable(Memory.allocate(SampleTable.bytes(SLOTS)), 0, SLOTS);
  }

  private static long[] hashesOf(Sample sample) {
    return IntStream.range(0, sample.size()).mapToLong(sample::hash).toArray();
  }

  @Test
  void aHashThatARaceHasStoredTwiceCountsOnce() {
    SampleTable table = emptyTable();
    table.add(42);
    for (int slot : new int[] {0, 77, SLOTS - 1}) {
      table.memory().putPlain(SampleTable.bytes(slot), 42);
    }
    table.verify();
    assertThat(hashesOf(table.read())).containsExactly(42);
    assertThat(table.measure((sampled, theta, unused) -> sampled, 0)).isOne();
  }

  @Test
  void racingWritersLoseNoHashAndReadersMissNone() {
    race(30_000);
  }

  @Test
  @Tag("slow")
  void norDoTheyInALongRace() {
    race(2_000_000);
  }

  /**
   * The hashes fall, so that every add lowers theta and takes a slot that another may want. Each
   * writer also reads and copies the table now and then, while the other goes on.
   */
  private static void race(int count) {
    SampleTable table = emptyTable();
    AtomicInteger next = new AtomicInteger();
    AtomicIntegerArray working = new AtomicIntegerArray(WRITERS);
    long[] hashes = new SplittableRandom(1).longs(count, 1, Sample.ALL).sorted().toArray();
    Race.run(
        WRITERS,
        thread -> {
          SampleTable copy = emptyTable();
          for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
            working.set(thread, i);
            table.add(hashes[count - 1 - i]);
            if (i % 32 == 0) {
              int done = Math.min(working.get(0), working.get(1));
              check(table.read(), hashes, done);
              table.copyTo(copy.memory(), 0);
              check(copy.read(), hashes, done);
            }
          }
        });
    check(table.read(), hashes, count);
    assertThat(table.read().size()).isGreaterThan(SLOTS / 2);
  }

  /** Checks that a sample has each of the {@code done} largest hashes that is below its theta. */
  private static void check(Sample sample, long[] ascending, int done) {
    long[] held = hashesOf(sample);
    for (int i = ascending.length - done;
        i < ascending.length && ascending[i] < sample.theta();
        i++) {
      if (Arrays.binarySearch(held, ascending[i]) < 0) {
        throw new AssertionError("an acknowledged hash below theta is missing");
      }
    }
  }
}
