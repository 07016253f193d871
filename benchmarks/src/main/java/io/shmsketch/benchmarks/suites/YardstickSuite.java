package io.shmsketch.benchmarks.suites;

import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.testkit.RedisServer;

/**
 * Costs that do not involve the library, to hold its figures against: single steps of the hardware,
 * and a round trip to Redis.
 */
final class YardstickSuite extends Suite {
  private static final int CACHED_BYTES = 1 << 17;
  private static final int UNCACHED_BYTES = 1 << 28;

  YardstickSuite() {
    timeStep("hash of a long", 16, (buffer, blocks, key) -> Floor.XXH3.hashLongToLong(key));
    timeStep(
        "compare-and-set",
        CACHED_BYTES,
        (buffer, blocks, key) -> Floor.increment(buffer, Floor.block(key, blocks)));
    timeStep(
        "fetch-add",
        CACHED_BYTES,
        (buffer, blocks, key) -> Floor.fetchAdds(buffer, blocks, key, 1));
    timeStep("cache miss, overlapped", UNCACHED_BYTES, Floor::read);
    long[] last = {0};
    timeStep(
        "cache miss, dependent",
        UNCACHED_BYTES,
        (buffer, blocks, key) -> last[0] = Floor.read(buffer, blocks, key + last[0]));
    time(
        new Case(
            "Round trip: Redis",
            1,
            false,
            () -> {
              RedisServer redis = Scratch.closeLater(new RedisServer());
              return () -> (Long) redis.call("GETBIT", "bits", "12345");
            }));
  }

  private void timeStep(String name, int bytes, Floor.Accesses accesses) {
    time("Floor: " + name, () -> Floor.unhashed(bytes, Keys.among(Long.MAX_VALUE), accesses));
  }
}
