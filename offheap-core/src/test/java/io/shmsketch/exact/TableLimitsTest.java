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
import io.shmsketch.testkit.Allocations;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Space, fullness, bad parameters and health. */
class TableLimitsTest {
  private static final Duration TTL = Duration.ofSeconds(1);

  private long time = 5000;

  @Test
  void keysOf24BytesTakeAtMost64BytesOr100WithATtl() {
    int capacity = 20_000;
    ExactSet growing = ExactSet.spec(capacity).withSeed(1).allocateDirect();
    CounterMap expiring = CounterMap.spec(capacity, TTL).allocateDirect().withClock(() -> time);
    for (long number = 0; number < capacity; number++) {
      String key = "order-" + (100_000_000_000_000_000L + number);
      assertThat(growing.add(key) && expiring.addAndGet(key, 1) == 1 && key.length() == 24)
          .isTrue();
    }
    assertThat(growing.sizeInBytes()).isLessThanOrEqualTo(62L * capacity);
    assertThat(expiring.sizeInBytes()).isLessThanOrEqualTo(98L * capacity);
  }

  @Test
  void aFullSetRefusesAndLosesNothingUntilItsKeysExpireToTheMillisecond() {
    ExactSet set = ExactSet.spec(1000, TTL).allocateDirect().withClock(() -> time);
    long[] keys = LongStream.range(0, 2000).toArray();
    for (int lap = 0; lap < 5; lap++) {
      boolean[] added = new boolean[keys.length];
      assertThatThrownBy(() -> set.addEach(keys, added))
          .isInstanceOfSatisfying(
              SketchFullException.class,
              e -> assertThat((long) e.applied()).isEqualTo(set.size()).isBetween(1000L, 1040L));
      assertThat(set.health().advice()).contains("nearly full");
      time += TTL.toMillis() - 1;
      boolean[] held = new boolean[keys.length];
      set.containsEach(keys, held);
      assertThat(held).isEqualTo(added);
      assertThat(set.add(0)).isFalse();
      time++;
      assertThat(set.contains(0)).isFalse();
      assertThat(set.size()).isZero();
      assertThat(set.health()).isEqualTo(Health.OK);
    }
  }

  /** The clock is read between an add's reading of the head and its CAS, so a rival acts there. */
  @Test
  void lostRacesDoNotUseUpTheCapacity() {
    ExactSet rival = ExactSet.spec(1000, TTL).allocateDirect().withClock(() -> time);
    long[] key = {0};
    ExactSet loser =
        rival.withClock(
            () -> {
              rival.add(key[0]);
              return time;
            });
    for (; key[0] < 20_000; key[0]++, time++) {
      assertThat(loser.add(key[0])).isFalse();
    }
    assertThat(rival.size()).isEqualTo(999);
  }

  @Test
  void aSmallerTableThatCannotHoldTheLiveKeysRefusesTheCopy() {
    ExactSet set = ExactSet.spec(1000, TTL).allocateDirect().withClock(() -> time);
    set.addAll(LongStream.range(0, 500).toArray());
    set.table.freeze();
    ExactSet small = ExactSet.spec(400, TTL).allocateDirect();
    assertThatThrownBy(() -> set.table.copyTo(small.table)).isInstanceOf(SketchFullException.class);
  }

  @Test
  void removedKeysMakeCompactingDueAndAreLeftOutOfACopy() throws IOException {
    ExactSet set = ExactSet.spec(100).withSeed(1).allocateDirect();
    set.addAll(LongStream.range(0, 20_000).toArray());
    assertThat(set.removeAll(LongStream.range(0, 8000).toArray())).isEqualTo(8000);
    assertThat(set.health()).isEqualTo(Health.OK);
    assertThat(set.removeAll(LongStream.range(0, 19_997).toArray())).isEqualTo(11_997);
    assertThat(set.health().advice()).contains("shmsketch compact");
    ExactSet copy = Sketch.fromBytes(set.toByteArray(), ExactSet.class);
    List<Long> keys = new ArrayList<>();
    copy.forEach(key -> keys.add(key.asLong()));
    assertThat(keys).containsExactlyInAnyOrder(19_997L, 19_998L, 19_999L);
    assertThat(copy.health()).isEqualTo(Health.OK);
    assertThat(copy.statistics().fill()).isLessThan(0.001);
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
  void aKeyThatComesAndGoesKeepsItsRecord() {
    ExactSet set = ExactSet.spec(1).allocateDirect();
    for (int i = 0; i < 10_000; i++) {
      assertThat(set.add("key") && set.remove("key")).isTrue();
    }
    assertThat(set.sizeInBytes()).isEqualTo(set.spec().sizeInBytes());
  }

  @Test
  void preparedGrowthIsNotDoneAgainByAdds() throws IOException {
    ExactSet set = ExactSet.spec(8000, 8).withSeed(1).allocateDirect();
    assertThat(set.prepareGrowth()).isTrue();
    long prepared = set.sizeInBytes();
    set.addAll(LongStream.range(0, 11_000).toArray());
    assertThat(set.sizeInBytes()).isEqualTo(prepared).isGreaterThan(set.spec().sizeInBytes());
    assertThat(ExactSet.spec(1, TTL).allocateDirect().prepareGrowth()).isFalse();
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
    assertRefused("capacity", () -> ExactSet.spec(Long.MAX_VALUE, TTL));
    assertRefused("ttl", () -> ExactSet.spec(1, Duration.ZERO));
    assertRefused("ttl", () -> CounterMap.spec(1, Duration.ofNanos(1_500_000)));
    assertRefused("ttl", () -> CounterMap.spec(1, Duration.ofSeconds(Long.MAX_VALUE)));
    assertRefused("max-key-bytes", () -> CounterMap.spec(1, TTL, 1025));
    assertRefused("permits", () -> RateLimiter.spec(1, 0, TTL));
    assertRefused("period", () -> RateLimiter.spec(1, 1, TTL.negated()));
    assertRefused("burst must be at least 5", () -> RateLimiter.spec(1, 5000, TTL, 4));
    assertRefused("too large", () -> RateLimiter.spec(1, 1, TTL, Long.MAX_VALUE));
    RateLimiter limiter = RateLimiter.spec(1, 10, TTL).allocateDirect();
    assertRefused("from 1 to 10", () -> limiter.tryAcquire("key", 11));
    assertRefused("from 1 to 10", () -> limiter.millisToWait("key", 0));
    assertThat(limiter.size()).isZero();
  }

  private static void assertRefused(String message, Runnable call) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message);
  }
}
