package io.shmsketch.benchmarks.suites;

import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.shmsketch.benchmarks.peers.RedisBuckets;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.bucket4j.ExactMapProxyManager;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.testkit.RedisServer;
import java.time.Duration;
import java.util.stream.IntStream;

/**
 * Bucket4j's shared buckets, in an exact map and in Redis on a Unix socket. Each call is granted.
 */
final class Bucket4jSuite extends Suite {
  private static final String NAME = "Bucket4j tryConsume, shared";
  private static final int CLIENTS = 1 << 12;

  Bucket4jSuite() {
    time(
        NAME,
        () ->
            consuming(
                ExactMapProxyManager.builderFor(Scratch.mapped(ExactMap.spec(CLIENTS))).build()));
    time(
        NAME + ": Redis", () -> consuming(new RedisBuckets(Scratch.closeLater(new RedisServer()))));
    goalAgainst("Redis", NAME, 20);
  }

  private static Trial consuming(ProxyManager<String> buckets) {
    BucketConfiguration generous =
        BucketConfiguration.builder()
            .addLimit(
                limit -> limit.capacity(1_000_000).refillGreedy(1_000_000, Duration.ofMinutes(1)))
            .build();
    String[] clients =
        IntStream.range(0, CLIENTS).mapToObj(i -> "client-" + i).toArray(String[]::new);
    return Loop.testing(
        Keys.among(Long.MAX_VALUE),
        key -> buckets.getProxy(clients[(int) key & (CLIENTS - 1)], () -> generous).tryConsume(1));
  }
}
