package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.FPP;
import static io.shmsketch.benchmarks.setup.Size.IN_CACHE;

import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.MixedUse;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.membership.BloomFilter;
import java.util.concurrent.Callable;

/** A few of the fastest operations again, in a JVM that has been through {@link MixedUse} first. */
final class MixedJvmSuite extends FilterSuite {
  MixedJvmSuite() {
    Keys halfHits = halfHits(IN_CACHE);
    timeMixed(
        "Bloom lookup",
        () -> {
          BloomFilter filter = fullBloom(FPP);
          return Loop.testing(halfHits, key -> filter.mightContain(key));
        });
    timeMixed(
        "Bloom batch lookup",
        () -> {
          BloomFilter filter = fullBloom(FPP);
          boolean[] answers = new boolean[Case.KEYS];
          return Loop.batch(halfHits, keys -> filter.mightContainEach(keys, answers));
        });
    timeMixed(
        "Bloom add",
        () -> {
          BloomFilter filter = emptyBloom(FPP);
          return Loop.testing(newKeys(IN_CACHE), key -> filter.add(key));
        });
    timeMixed(
        "Count-Min add",
        () -> {
          CountMinSketch sketch = Scratch.mapped(CountMinSketch.spec(0.001, 0.01));
          return Loop.updating(halfHits, key -> sketch.add(key));
        });
    timeMixed(
        "HyperLogLog add",
        () -> {
          HyperLogLog sketch = Scratch.mapped(HyperLogLog.spec(14));
          return Loop.updating(halfHits, key -> sketch.add(key));
        });
  }

  private void timeMixed(String operation, Callable<Trial> setUp) {
    time(
        "Mixed JVM: " + operation,
        () -> {
          MixedUse.exercise();
          return setUp.call();
        });
  }
}
