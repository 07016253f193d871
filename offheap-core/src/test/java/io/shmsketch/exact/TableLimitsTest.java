package io.shmsketch.exact;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Health;
import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.testkit.Allocations;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Space, fullness, bad parameters and health. */
class TableLimitsTest {
  private static final Duration TTL = Duration.ofSeconds(1);

  private long time = 5000;

  private static String order(long number) {
    return "order-" + (100_000_000_000_000_000L + number);
  }

  @ParameterizedTest
  @ValueSource(ints = {14_336, 14_337, 20_000})
  void keysOf24BytesWithATtlTakeAtMost70Bytes(int capacity) {
    ExactSet set = ExactSet.spec(capacity, TTL).withSeed(1).allocateDirect().withClock(() -> time);
    for (long number = 0; number < capacity; number++) {
      assertThat(set.add(order(number))).isTrue();
    }
    set.settle();
    assertThat(set.sizeInBytes())
        .isEqualTo(set.spec().sizeInBytes())
        .isLessThanOrEqualTo(70L * capacity);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void spaceFollowsTheKeysThatAreAlive(boolean expire) throws IOException {
    int alive = 2000;
    SketchSpec<ExactSet> spec =
        expire ? ExactSet.spec(1, Duration.ofMillis(alive)) : ExactSet.spec(1);
    ExactSet set = spec.allocateDirect().withClock(() -> time);
    for (long number = 0; number < 100L * alive; number++, time++) {
      assertThat(set.add(order(number))).isTrue();
      assertThat(expire || number < alive || set.remove(order(number - alive))).isTrue();
    }
    set.verify();
    assertThat(set.sizeInBytes()).isLessThan(3 * ExactSet.spec(alive).sizeInBytes());
  }

  @Test
  void theSpaceOfShortValuesServesLongOnes() {
    ExactMap map = ExactMap.spec(10).withSizeLimit(1 << 20).allocateDirect().withClock(() -> time);
    long small = untilFull(key -> map.put(key, new byte[1], TTL));
    time += TTL.toMillis();
    long large = untilFull(key -> map.put(-1 - key, new byte[20_000], TTL));
    assertThat(small).isGreaterThan(15_000);
    assertThat(large * 20_000).isGreaterThan(700_000);
  }

  /** Most buckets are never written again, so dropping a bucket's dead on a write is not enough. */
  @Test
  void longValuesThatExpireDoNotPileUpInALargeTable() {
    ExactMap map = ExactMap.spec(20_000).allocateDirect().withClock(() -> time);
    for (long key = 0; key < 3000; key++, time += 100) {
      map.put(key, new byte[30_000], TTL);
    }
    assertThat(map.sizeInBytes()).isLessThan(4 * map.spec().sizeInBytes());
  }

  private static long untilFull(LongConsumer add) {
    for (long key = 0; ; key++) {
      try {
        add.accept(key);
      } catch (SketchFullException full) {
        return key;
      }
    }
  }

  @Test
  void aFloodAtTheSizeLimitNeverDisturbsAKeyThatIsHeld() throws IOException {
    int limit = 200_000;
    CounterMap map =
        CounterMap.spec(10, TTL).withSizeLimit(limit).allocateDirect().withClock(() -> time);
    long held = untilFull(key -> map.addAndGet(order(key), 1));
    assertThat(map.health().advice()).contains("size limit of 200000 bytes");
    long refused = 0;
    for (long round = 0; round < 10; round++) {
      for (long key = 0; key < held; key++) {
        assertThat(map.addAndGet(order(key), 1)).isEqualTo(round + 2);
        try {
          map.addAndGet(round << 32 | key, 1);
        } catch (SketchFullException full) {
          refused++;
        }
      }
    }
    assertThat(refused).isGreaterThan(9 * held);
    assertThat(map.sizeInBytes()).isLessThanOrEqualTo(limit);
    LongStream.range(0, held / 2).forEach(key -> assertThat(map.remove(order(key))).isEqualTo(11));
    assertThat(map.health()).isEqualTo(Health.OK);
    assertThat(map.addAndGet("new", 1)).isEqualTo(1);
    map.verify();
  }

  @Test
  void aTableWithExpiryHasASizeLimitByDefault() {
    assertThat(limitOf(ExactSet.spec(1, TTL)))
        .isEqualTo(limitOf(ExactMap.spec(1)))
        .isEqualTo(1L << 30);
    SketchSpec<RateLimiter> large = RateLimiter.spec(10_000_000);
    assertThat(limitOf(large)).isEqualTo(8 * large.sizeInBytes());
    assertThat(limitOf(CounterMap.spec(1))).isEqualTo(SketchSpec.MAX_SIZE_IN_BYTES);
  }

  private static long limitOf(SketchSpec<?> spec) {
    return ((TableLayout<?>) ((Spec<?>) spec).layout()).sizeLimit();
  }

  @ParameterizedTest
  @CsvSource({"1, 64", "7, 1024", "40, 24", "1000, 8", "1000, 64", "1000, 200"})
  void aSetInABufferTakesItsCapacityInEveryTtl(int capacity, int keyBytes) {
    SketchSpec<ExactSet> spec = ExactSet.spec(capacity, Duration.ofMillis(capacity), keyBytes);
    ExactSet set =
        spec.format(ByteBuffer.allocateDirect((int) spec.sizeInBytes())).withClock(() -> time);
    for (long key = 0; key < 20_000; key++, time++) {
      assertThat(set.add(ByteBuffer.allocate(keyBytes).putLong(0, key))).isTrue();
    }
    assertThat(set.size()).isEqualTo(capacity - 1);
  }

  @Test
  void aFullSetRefusesAndLosesNothingUntilItsKeysExpireToTheMillisecond() {
    SketchSpec<ExactSet> spec = ExactSet.spec(1000, TTL, 8);
    ExactSet set =
        spec.format(ByteBuffer.allocateDirect((int) spec.sizeInBytes())).withClock(() -> time);
    long[] keys = LongStream.range(0, 3000).toArray();
    for (int lap = 0; lap < 5; lap++) {
      boolean[] added = new boolean[keys.length];
      assertThatThrownBy(() -> set.addEach(keys, added))
          .isInstanceOfSatisfying(
              SketchFullException.class,
              e -> assertThat((long) e.applied()).isEqualTo(set.size()).isGreaterThan(1000));
      assertThat(set.health().advice()).contains("full");
      time += TTL.toMillis() - 1;
      boolean[] held = new boolean[keys.length];
      set.containsEach(keys, held);
      assertThat(held).isEqualTo(added);
      assertThat(set.add(0)).isFalse();
      time++;
      assertThat(set.contains(0)).isFalse();
      assertThat(set.isEmpty()).isTrue();
      assertThat(set.health()).isEqualTo(Health.OK);
    }
  }

  /** The clock is read between an add's reading of the head and its CAS, so a rival acts there. */
  @Test
  void lostRacesLeakNothing() {
    ExactMap rival = ExactMap.spec(100).allocateDirect().withClock(() -> time);
    byte[] value = new byte[500];
    ExactMap loser =
        rival.withClock(
            () -> {
              rival.putIfAbsent("key", value);
              return time;
            });
    for (int race = 0; race < 1000; race++) {
      assertThat(loser.putIfAbsent("key", value, TTL)).isFalse();
      assertThat(rival.remove("key")).isTrue();
    }
    assertThat(rival.statistics().fill()).isZero();
  }

  @Test
  void aCopyIsOnlyAsLongAsItsKeysNeed() throws IOException {
    ExactSet set = ExactSet.spec(100).allocateDirect();
    set.addAll(LongStream.range(0, 20_000).toArray());
    assertThat(set.removeAll(LongStream.range(0, 19_997).toArray())).isEqualTo(19_997);
    ExactSet copy = Sketch.fromBytes(set.toByteArray(), ExactSet.class);
    List<Long> keys = new ArrayList<>();
    copy.forEach(key -> keys.add(key.asLong()));
    assertThat(keys).containsExactlyInAnyOrder(19_997L, 19_998L, 19_999L);
    assertThat(copy.sizeInBytes()).isEqualTo(set.spec().sizeInBytes());
  }

  @Test
  void aScanPassesEachKeyOnceWhileTheTableGrows() {
    ExactSet set = ExactSet.spec(1).allocateDirect();
    set.addAll(LongStream.range(0, 300).toArray());
    List<Long> seen = new ArrayList<>();
    long next = 300;
    long cursor = 0;
    do {
      cursor = set.scan(cursor, 20, key -> seen.add(key.asLong()));
      for (int i = 0; i < 500 && next < 10_000; i++) {
        set.add(next++);
      }
    } while (cursor != 0);
    assertThat(seen).doesNotHaveDuplicates().containsAll(LongStream.range(0, 300).boxed().toList());
  }

  @Test
  void hostsMergeWhateverTheirSeedsAndKeysKeepTheirAges() {
    CounterMap here = CounterMap.spec(1, TTL).allocateDirect().withClock(() -> time);
    CounterMap there = CounterMap.spec(50, TTL).allocateDirect().withClock(() -> time + 70_000);
    there.addAndGet("old", 1);
    here.addAndGet("both", 2);
    time += 400;
    there.addAndGet("both", 3);
    here.merge(there);
    assertThat(List.of(here.get("old"), here.get("both"))).containsExactly(1L, 5L);
    assertThat(List.of(here.millisToLive("old"), here.millisToLive("both")))
        .containsExactly(600L, 1000L);

    there.set("both", Long.MAX_VALUE);
    assertThatThrownBy(() -> here.merge(there)).isInstanceOf(UpdateRefusedException.class);
    assertThat(here.get("old")).isEqualTo(1);
  }

  @Test
  void aKeyInAnArrayIsFoundAtEachLengthAndSizeOfTable() {
    ExactSet set = ExactSet.spec(300).allocateDirect();
    for (int number = 0; number < 3000; number++) {
      byte[] key = ("k".repeat(number % 130) + number).getBytes(UTF_8);
      assertThat(!set.contains(key) && set.add(key) && set.contains(key)).isTrue();
      assertThat(number % 2 == 0 || (set.remove(key) && !set.contains(key))).isTrue();
    }
  }

  @Test
  void aKeyThatComesAndGoesTakesNoMoreSpace() {
    ExactSet set = ExactSet.spec(1, TTL).allocateDirect();
    for (int i = 0; i < 10_000; i++) {
      assertThat(set.add("key") && set.remove("key")).isTrue();
    }
    assertThat(set.sizeInBytes()).isEqualTo(set.spec().sizeInBytes());
  }

  @Test
  void aTableGrowsInTheBackgroundBeforeItMust() throws InterruptedException {
    ExactSet set = ExactSet.spec(20_000).allocateDirect();
    for (long key = 0;
        set.sizeInBytes() == set.spec().sizeInBytes() && set.table().room.fill() < 0.85;
        key += 100) {
      LongStream.range(key, key + 100).forEach(number -> set.add(order(number)));
    }
    while (set.sizeInBytes() == set.spec().sizeInBytes()) {
      Thread.sleep(1); // The test's timeout fails it if nothing grows the table.
    }
    assertThat(set.table().room.fill()).isLessThan(0.85);
  }

  @Test
  void newKeysAndBatchesMakeNoGarbage() {
    CounterMap growing = CounterMap.spec(200_000, 8).allocateDirect();
    ExactSet expiring =
        ExactSet.spec(10, Duration.ofMillis(2)).allocateDirect().withClock(() -> time);
    RateLimiter limiter =
        RateLimiter.spec(10, 1, Duration.ofMillis(2), 2).allocateDirect().withClock(() -> time);
    KeyBatch batch = new KeyBatch().add(1).add("two");
    boolean[] answers = new boolean[2];
    Runnable calls =
        () -> {
          growing.addAndGet(++time, 1);
          growing.addAll(batch);
          expiring.add(time);
          expiring.addEach(batch, answers);
          limiter.tryAcquireEach(batch, answers);
        };
    assertThat(Allocations.of(calls)).isZero();
  }

  @Test
  void eachTableDrawsItsOwnSeed() {
    for (SketchSpec<?> spec :
        List.of(ExactSet.spec(1), CounterMap.spec(1, TTL), RateLimiter.spec(1, 1, TTL))) {
      assertThat(spec.allocateDirect().spec().seed())
          .isNotEqualTo(spec.allocateDirect().spec().seed());
    }
  }

  @Test
  void theLongestKeyIsTakenAndALongerOneIsRefused() {
    for (SketchSpec<ExactSet> spec :
        List.of(
            ExactSet.spec(1),
            ExactSet.spec(1, 16_384),
            ExactSet.spec(1, TTL),
            ExactSet.spec(1, TTL, 1024))) {
      ExactSet set = spec.allocateDirect().withClock(() -> time);
      List<String> keys = List.of("a".repeat(spec.maxKeyBytes()), "b".repeat(spec.maxKeyBytes()));
      keys.forEach(set::add);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> set.add(keys.get(0) + "a"))
          .withMessageContaining("longer than the limit");
      List<String> held = new ArrayList<>();
      set.forEach(key -> held.add(key.asString()));
      assertThat(held).containsExactlyInAnyOrderElementsOf(keys);
    }
  }

  @Test
  void badParametersAreRefusedByName() {
    assertRefused("capacity", () -> ExactSet.spec(0));
    assertRefused("1 TiB", () -> ExactSet.spec(Long.MAX_VALUE));
    assertRefused("size limit", () -> ExactSet.spec(1000, TTL).withSizeLimit(1000));
    assertRefused("ttl", () -> ExactSet.spec(1, Duration.ZERO));
    assertRefused("ttl", () -> CounterMap.spec(1, Duration.ofNanos(1_500_000)));
    assertRefused("ttl", () -> CounterMap.spec(1, Duration.ofSeconds(Long.MAX_VALUE)));
    assertRefused("max-key-bytes", () -> CounterMap.spec(1, TTL, 16_385));
    assertRefused("permits", () -> RateLimiter.spec(1, 0, TTL));
    assertRefused("period", () -> RateLimiter.spec(1, 1, TTL.negated()));
    assertRefused("500 years", () -> RateLimiter.spec(1, 1, TTL, 1L << 50));
    RateLimiter limiter = RateLimiter.spec(1, 10, TTL).allocateDirect();
    assertRefused("permits", () -> limiter.millisToWait("key", 0));
    assertRefused("RateLimit", () -> RateLimiter.spec(1).allocateDirect().tryAcquire("key"));
    assertRefused("65536", () -> ExactMap.spec(1).allocateDirect().put("key", new byte[65_537]));
    assertThat(limiter.size()).isZero();
  }

  private static void assertRefused(String message, Runnable call) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message);
  }
}
