package io.shmsketch.exact;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table that cannot grow keeps enough space for the keys that it holds, and wastes no more. */
class TableReserveTest {
  private static final Duration TTL = Duration.ofSeconds(1);
  private static final byte[] SHORT = new byte[8];
  private static final byte[] LONGEST = new byte[1 << 16];

  private long time = 5000;

  /** Adds keys from one on, and returns the first that is refused. */
  private static long untilFull(long from, LongConsumer add) {
    for (long key = from; ; key++) {
      try {
        add.accept(key);
      } catch (SketchFullException full) {
        return key;
      }
    }
  }

  private ExactMap limitedTo(long bytes) {
    return ExactMap.spec(10).withSizeLimit(bytes).allocateDirect().withClock(() -> time);
  }

  /** Each handle stands for a process that last looked when the table was empty. */
  @Test
  void writersThatHaveBeenIdleDoNotTakeTheReserve() throws IOException {
    SketchSpec<CounterMap> spec = CounterMap.spec(2000, Duration.ofDays(1)).withSeed(1);
    ByteBuffer buffer = ByteBuffer.allocateDirect((int) spec.sizeInBytes());
    CounterMap first = spec.format(buffer);
    List<CounterMap> handles = new ArrayList<>();
    String tooLongForHome = "k".repeat(200);
    while (handles.size() < 20) {
      CounterMap handle = spec.attach(buffer);
      handle.set(tooLongForHome, 1);
      handle.remove(tooLongForHome);
      handles.add(handle);
    }
    long next = 0;
    for (CounterMap handle : handles) {
      next = untilFull(next, key -> handle.set(key, 1));
    }
    assertThat(first.table().room.fill()).isBetween(0.8, 0.95);
    for (long key = 0; key < next; key++) {
      assertThat(first.addAndGet(key, 1)).isEqualTo(2);
      assertThat(key % 100 != 0 || first.remove(key) == 2).isTrue();
    }
    first.verify();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void theLongestValueCanBeReplacedInATableThatShortOnesHaveFilled(int threads) throws IOException {
    ExactMap map = limitedTo(500_000);
    for (long key = 0; key < threads; key++) {
      map.put(key, LONGEST);
    }
    assertThat(untilFull(threads, key -> map.put(key, SHORT))).isGreaterThan(2000);
    Race.run(
        threads,
        key -> {
          for (int update = 0; update < 30; update++) {
            map.put(key, LONGEST);
          }
        });
    map.verify();
  }

  /** If the long values took every byte, the short ones would have to share their few buckets. */
  @Test
  void longValuesLeaveRoomForTheBucketsThatShortOnesWillNeed() {
    ExactMap map = limitedTo(300_000);
    long next = untilFull(0, key -> map.put(key, new byte[20_000], TTL));
    time += TTL.toMillis();
    long last = untilFull(next, key -> map.put(key, SHORT));
    long scans = 0;
    long cursor = 0;
    do {
      cursor = map.scan(cursor, 1, (key, value) -> {}); // This passes one whole bucket.
      scans++;
    } while (cursor != 0);
    assertThat((last - next) / scans).isLessThan(64);
  }

  /** Such a table has so few buckets that the copy of one needs much of its space. */
  @ParameterizedTest
  @ValueSource(ints = {1, 4, 10})
  void aTinyTableInABufferWarnsWhenFullAndKeepsRoomToCopyItsBucket(int capacity) {
    SketchSpec<CounterMap> spec = CounterMap.spec(capacity, TTL, 200).withSeed(1);
    CounterMap map =
        spec.format(ByteBuffer.allocateDirect((int) spec.sizeInBytes())).withClock(() -> time);
    long held = untilFull(0, key -> map.set(key, 1));
    assertThat(map.health().status()).isEqualTo(Health.Status.WARNING);
    for (long key = 0; key < held; key++) {
      assertThat(map.addAndGet(key, 1)).isEqualTo(2);
    }
  }

  /** Few of the many buckets have a value, so a look at a few hundred of them may find none. */
  @Test
  void aFewLongValuesAmongManyBucketsAreNoticedAliveOrDead() {
    for (long seed = 0; seed < 10; seed++) {
      SketchSpec<ExactMap> spec = ExactMap.spec(10_000).withSeed(seed);
      ExactMap map = spec.withSizeLimit(spec.sizeInBytes()).allocateDirect().withClock(() -> time);
      long held = untilFull(0, key -> map.put(key, LONGEST, TTL));
      assertThat(map.health().status()).isEqualTo(Health.Status.WARNING);
      time += TTL.toMillis();
      assertThat(map.health()).isEqualTo(Health.OK);
      assertThat(untilFull(held, key -> map.put(key, LONGEST, TTL)) - held)
          .isBetween(held - 1, held + 1);
    }
  }

  @Test
  void copiesOfAFloodedTableDoNotCreepPastItsSizeLimit() throws IOException {
    int limit = 100_000;
    ExactMap map = limitedTo(limit);
    long next = 0;
    for (int round = 0; round < 4; round++) {
      ExactMap flooded = map;
      next = untilFull(next, key -> flooded.put(key, SHORT));
      map = Sketch.fromBytes(map.toByteArray(), ExactMap.class);
      assertThat(map.size()).isEqualTo(next);
    }
    assertThat(map.sizeInBytes()).isLessThan(limit * 5 / 4);
  }
}
