package io.shmsketch.exact;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Tiers, quotas, refunds and decisions. {@link TableModelTest} has the plain token bucket. */
class RateLimitTest {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final Duration DAY = Duration.ofDays(1);
  private static final RateLimit FREE = RateLimit.of(10, SECOND).and(RateLimit.quota(1000, DAY));

  private long time = 20_000 * DAY.toMillis();
  private final RateLimiter limits =
      RateLimiter.spec(10).onEventTime().allocateDirect().withClock(() -> time);
  private final RateDecision decision = new RateDecision();

  /** Asks as often as is granted, at each step of the clock, and returns the grants. */
  private long greedy(RateLimit limit, long cost, long steps, long stepMillis) {
    long granted = 0;
    for (long step = 0; step < steps; step++, time += stepMillis) {
      while (limits.tryAcquire("key", cost, limit)) {
        granted++;
      }
    }
    return granted;
  }

  private List<Long> headers() {
    return List.of(
        decision.limit(), decision.remaining(), decision.millisToWait(), decision.millisToReset());
  }

  @Test
  void aThousandADayGrantsAThousandInEachDay() {
    for (int day = 0; day < 28; day++) {
      assertThat(greedy(FREE, 1, 1440, 60_000)).isEqualTo(1000);
    }
  }

  @Test
  void aRefusalByOneLimitTakesNothingFromAnother() {
    assertThat(limits.tryAcquire("key", 10, FREE)).isTrue();
    assertThat(limits.tryAcquire("key", 1, FREE)).isFalse();
    assertThat(limits.available("key", RateLimit.quota(1000, DAY))).isEqualTo(990);
  }

  @Test
  void aDecisionDescribesTheTightestLimit() {
    assertThat(limits.tryAcquire("key", 0, FREE, decision)).isTrue();
    assertThat(headers()).containsExactly(10L, 10L, 0L, 0L);
    assertThat(limits.isEmpty()).isTrue();
    assertThat(limits.tryAcquire("key", 7, FREE, decision)).isTrue();
    assertThat(headers()).containsExactly(10L, 3L, 0L, 700L);
    assertThat(limits.tryAcquire("key", 5, FREE, decision)).isFalse();
    assertThat(headers()).containsExactly(10L, 3L, 200L, 700L);

    greedy(FREE, 1, 200, 1000);
    assertThat(limits.tryAcquire("key", 1, FREE, decision) || decision.granted()).isFalse();
    long toMidnight = DAY.toMillis() - 200_000;
    assertThat(headers()).containsExactly(1000L, 0L, toMidnight, toMidnight);
  }

  @Test
  void aChangedLimitKeepsWhatWasUsed() {
    assertThat(limits.tryAcquire("key", 50, RateLimit.of(100, DAY))).isTrue();
    assertThat(limits.available("key", RateLimit.of(60, DAY))).isEqualTo(10);
    assertThat(limits.available("key", RateLimit.of(10, Duration.ofHours(1)))).isZero();
    assertThat(limits.available("key", RateLimit.of(1000, DAY))).isEqualTo(950);
    assertThat(limits.millisToWait("key", 1, RateLimit.of(10, SECOND))).isEqualTo(100);
  }

  @Test
  void aQuotaOutlivesCallsThatLeaveItOut() {
    assertThat(limits.tryAcquire("key", 10, FREE)).isTrue();
    assertThat(greedy(RateLimit.of(100, SECOND), 1, 1, 5000)).isEqualTo(90);
    assertThat(limits.available("key", RateLimit.quota(1000, DAY))).isEqualTo(990);
    assertThat(limits.remove("key")).isTrue();
    assertThat(limits.available("key", RateLimit.quota(1000, DAY))).isEqualTo(1000);
  }

  @Test
  void limitsOfOtherPeriodsDoNotEraseEachOther() {
    RateLimit perDay = RateLimit.of(10, DAY);
    RateLimit perSecond = RateLimit.of(100, SECOND);
    assertThat(limits.tryAcquire("key", 10, perDay)).isTrue();
    assertThat(greedy(perSecond, 1, 3, 1000)).isEqualTo(290);
    assertThat(limits.available("key", perDay)).isZero();

    assertThat(limits.tryAcquire("other", 1000, RateLimit.quota(1000, DAY))).isTrue();
    RateLimit hourly = RateLimit.quota(50, Duration.ofHours(1));
    assertThat(limits.available("other", hourly)).isZero();
    time += Duration.ofHours(1).toMillis();
    assertThat(limits.tryAcquire("other", 50, hourly)).isTrue();
    assertThat(limits.available("other", RateLimit.quota(1000, DAY))).isZero();
  }

  @Test
  void aRefundNeverPassesTheLimit() {
    assertThat(limits.tryAcquire("key", 8, FREE)).isTrue();
    limits.refund("key", 3, FREE);
    assertThat(limits.available("key", FREE)).isEqualTo(5);
    limits.refund("key", Long.MAX_VALUE, FREE);
    limits.refund("other", 1, FREE);
    assertThat(limits.available("key", FREE)).isEqualTo(10);
    assertThat(limits.isEmpty()).isTrue();
  }

  @Test
  void aCostAboveTheBurstIsRefused() {
    assertThat(limits.tryAcquire("key", 11, FREE)).isFalse();
    assertThat(limits.tryAcquire("key", Long.MAX_VALUE, FREE, decision)).isFalse();
    assertThat(limits.millisToWait("key", 11, FREE))
        .isEqualTo(decision.millisToWait())
        .isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aRateFasterThanTheClockIsEvenlySpaced() {
    for (int millisecond = 0; millisecond < 100; millisecond++) {
      assertThat(greedy(RateLimit.of(3000, SECOND, 1), 1, 1, 1)).isEqualTo(3);
    }
    time += 1000;
    assertThat(greedy(RateLimit.of(1500, SECOND, 1), 1, 1000, 1)).isEqualTo(1500);
  }

  @Test
  void aTebibyteAMonthIsNotRounded() {
    RateLimit bytes = RateLimit.of(1L << 40, Duration.ofDays(30));
    assertThat(limits.tryAcquire("key", 1L << 40, bytes)).isTrue();
    assertThat(limits.millisToWait("key", 1L << 39, bytes))
        .isEqualTo(Duration.ofDays(15).toMillis());
    assertThat(greedy(bytes, 1L << 30, 30 * 24 + 1, 3_600_000)).isEqualTo(1024);
  }

  @Test
  void wideDivisionIsExact() {
    SplittableRandom random = new SplittableRandom(1);
    for (int trial = 0; trial < 50_000; trial++) {
      long a = random.nextLong() >>> random.nextInt(3, 64);
      long b = random.nextLong() >>> random.nextInt(3, 64);
      long c = random.nextLong() >>> random.nextInt(3, 64);
      long divisor = (random.nextLong() >>> random.nextInt(4, 64)) + 1;
      BigInteger sum =
          BigInteger.valueOf(a).multiply(BigInteger.valueOf(b)).add(BigInteger.valueOf(c));
      assertThat(Rule.divide(a, b, c, divisor))
          .isEqualTo(
              sum.divide(BigInteger.valueOf(divisor))
                  .min(BigInteger.ONE.shiftLeft(61))
                  .longValue());
    }
  }
}
