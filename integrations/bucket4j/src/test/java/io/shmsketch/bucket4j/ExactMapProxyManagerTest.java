package io.shmsketch.bucket4j;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.TokensInheritanceStrategy;
import io.github.bucket4j.distributed.AsyncBucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.serialization.Mapper;
import io.github.bucket4j.local.LocalBucketBuilder;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExactMapProxyManagerTest {
  private static final BucketConfiguration TEN_A_SECOND = limit(10, Duration.ofSeconds(1));

  /** In the races, far too little time passes for a token to come back. */
  private static final int TOKENS = 100_000;

  private static final BucketConfiguration NO_REFILL =
      BucketConfiguration.builder()
          .addLimit(limit -> limit.capacity(TOKENS).refillIntervally(1, Duration.ofDays(1)))
          .build();

  @TempDir Path directory;
  private long millis;
  private final ExactMap map =
      ExactMap.spec(10).onEventTime().allocateDirect().withClock(() -> millis);
  private final TimeMeter clock =
      new TimeMeter() {
        @Override
        public long currentTimeNanos() {
          return millis * 1_000_000;
        }

        @Override
        public boolean isWallClockBased() {
          return true;
        }
      };

  private static BucketConfiguration limit(long tokens, Duration period) {
    return BucketConfiguration.builder()
        .addLimit(limit -> limit.capacity(tokens).refillGreedy(tokens, period))
        .build();
  }

  private ExactMapProxyManager.Builder<String> builder() {
    return ExactMapProxyManager.builderFor(map).clientClock(clock);
  }

  @Test
  void everyCallAnswersAsBucket4jsOwnLocalBucket() {
    Bucket ours = builder().build().getProxy("ada", () -> TEN_A_SECOND);
    ours.getAvailableTokens();
    LocalBucketBuilder local = Bucket.builder().withCustomTimePrecision(clock);
    Bucket theirs = local.addLimit(TEN_A_SECOND.getBandwidths()[0]).build();
    SplittableRandom random = new SplittableRandom(1);
    for (int step = 0; step < 3000; step++) {
      millis += random.nextInt(150);
      long n = 1L + random.nextInt(6);
      List<Function<Bucket, Object>> calls =
          List.of(
              bucket -> bucket.tryConsume(n),
              bucket -> bucket.tryConsumeAndReturnRemaining(n).toString(),
              bucket -> bucket.tryConsumeAsMuchAsPossible(n),
              bucket -> bucket.estimateAbilityToConsume(n).getNanosToWaitForRefill(),
              bucket -> {
                bucket.addTokens(n);
                return bucket.getAvailableTokens();
              },
              bucket -> {
                bucket.replaceConfiguration(
                    limit(5 + n, Duration.ofSeconds(1)), TokensInheritanceStrategy.AS_IS);
                return bucket.getAvailableTokens();
              });
      Function<Bucket, Object> call = calls.get(random.nextInt(calls.size()));
      assertThat(call.apply(ours)).as("step %d", step).isEqualTo(call.apply(theirs));
    }
  }

  @Test
  void aBucketIsForgottenOnlyOnceItHasBeenFullForAMinute() {
    ProxyManager<String> buckets = builder().build();
    Bucket hourly = buckets.getProxy("ada", () -> limit(10, Duration.ofHours(1)));
    assertThat(hourly.tryConsume(5)).isTrue();
    millis = Duration.ofMinutes(31).toMillis() - 1;
    assertThat(buckets.getProxyConfiguration("ada")).isPresent();
    millis += 2;
    assertThat(map.size()).isZero();
    assertThat(hourly.tryConsume(10)).isTrue();
    assertThat(hourly.tryConsume(1)).isFalse();
    buckets.removeProxy("ada");
    assertThat(buckets.getProxyConfiguration("ada")).isEmpty();
  }

  @Test
  void anotherExpiryCanBeAskedFor() {
    ExpirationAfterWriteStrategy soon =
        ExpirationAfterWriteStrategy.fixedTimeToLive(Duration.ofSeconds(3));
    builder().expirationAfterWrite(soon).build().getProxy("k", () -> TEN_A_SECOND).tryConsume(1);
    assertThat(map.millisToLive("k")).isEqualTo(3000);
    ExpirationAfterWriteStrategy never = ExpirationAfterWriteStrategy.none();
    builder().expirationAfterWrite(never).build().getProxy("k", () -> TEN_A_SECOND).tryConsume(1);
    assertThat(map.millisToLive("k")).isEqualTo(ExactMap.FOREVER);
    builder().build().getProxy("century", () -> limit(1, Duration.ofDays(36_500))).tryConsume(1);
    assertThat(map.millisToLive("century")).isEqualTo(ExactMap.FOREVER);
  }

  @Test
  void asynchronousCallsGiveFailuresThroughTheirFutures() {
    ProxyManager<Long> buckets =
        ExactMapProxyManager.builderFor(map, Mapper.LONG).clientClock(clock).build();
    AsyncBucketProxy bucket =
        buckets.asAsync().getProxy(7L, () -> CompletableFuture.completedFuture(TEN_A_SECOND));
    assertThat(bucket.tryConsume(10)).isCompletedWithValue(true);
    assertThat(bucket.tryConsume(1)).isCompletedWithValue(false);
    assertThat(buckets.asAsync().removeProxy(7L)).isCompleted();
    assertThat(map.size()).isZero();
    map.close();
    assertThat(bucket.tryConsume(1)).isCompletedExceptionally();
  }

  /** Takes tokens one at a time until there are none, and counts them in its own place. */
  static final class Racer {
    private Racer() {}

    public static void main(String[] args) throws IOException {
      Path directory = Path.of(args[0]);
      SharedLongs taken = new SharedLongs(directory.resolve("taken"));
      ExactMap map = SketchStore.open(directory).openOrCreate("buckets", ExactMap.spec(10));
      Bucket bucket = ExactMapProxyManager.builderFor(map).build().getProxy("k", () -> NO_REFILL);
      System.out.println("ready");
      ChildJvm.awaitGo();
      while (bucket.tryConsume(1)) {
        taken.getAndAdd(Integer.parseInt(args[1]), 1);
      }
    }
  }

  @Test
  void racingProcessesGetEachTokenOnceThoughOneIsKilled() throws IOException {
    SharedLongs taken = new SharedLongs(directory.resolve("taken"));
    try (ChildJvm victim = ChildJvm.start(Racer.class, directory, 0);
        ChildJvm second = ChildJvm.start(Racer.class, directory, 1);
        ChildJvm third = ChildJvm.start(Racer.class, directory, 2)) {
      for (ChildJvm racer : List.of(victim, second, third)) {
        racer.expect("ready");
      }
      victim.go();
      while (taken.get(0) == 0) {
        victim.requireAlive();
        LockSupport.parkNanos(100_000);
      }
      victim.kill();
      second.go();
      third.go();
      second.finish();
      third.finish();
    }
    // The victim may have died with a token that it had not counted.
    assertThat(taken.get(0) + taken.get(1) + taken.get(2)).isBetween(TOKENS - 1L, (long) TOKENS);
  }
}
