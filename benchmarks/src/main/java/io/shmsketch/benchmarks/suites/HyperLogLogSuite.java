package io.shmsketch.benchmarks.suites;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.benchmarks.peers.DataSketches;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.cardinality.HyperLogLog;

/** HyperLogLog beside its peers, all with 16,384 registers and keys that never repeat. */
final class HyperLogLogSuite extends Suite {
  HyperLogLogSuite() {
    Keys keys = Keys.among(Long.MAX_VALUE);
    time("HyperLogLog add", () -> Loop.updating(keys, Scratch.mapped(HyperLogLog.spec(14))::add));
    time(
        "HyperLogLog batch add",
        () -> Loop.batch(keys, Scratch.mapped(HyperLogLog.spec(14))::addAll));
    time("HyperLogLog add: DataSketches", () -> Loop.updating(keys, DataSketches.hll8(14)));
    time(
        "HyperLogLog add: hash4j",
        () -> {
          var sketch = com.dynatrace.hash4j.distinctcount.HyperLogLog.create(14);
          Hasher64 hasher = Hashing.xxh3_64();
          return Loop.updating(keys, key -> sketch.add(hasher.hashLongToLong(key)));
        });
    floor("HyperLogLog add", () -> HyperLogLog.spec(14), Floor::read);
    goalAgainst("DataSketches", "HyperLogLog add", 2);
    goalAgainst("hash4j", "HyperLogLog add", 2);
    goal("HyperLogLog add", REDIS_ROUND_TRIP, 100);
    survey(HyperLogLog.spec(14), HyperLogLog.spec(18), 16 << 20);
  }
}
