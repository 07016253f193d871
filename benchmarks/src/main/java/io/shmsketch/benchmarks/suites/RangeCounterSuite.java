package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Size.IN_CACHE;

import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.frequency.RangeCounter;
import java.util.concurrent.Callable;

/** The range counter on 32-bit values, at fan-outs that trade the cost of adds against counts. */
final class RangeCounterSuite extends Suite {
  RangeCounterSuite() {
    for (int fanOut : new int[] {2, 16, 256}) {
      Callable<RangeCounter> maker = () -> Scratch.mapped(RangeCounter.spec(32, 0.01, fanOut));
      time(
          "Range add, fan-out " + fanOut,
          () -> {
            RangeCounter counter = maker.call();
            return Loop.updating(Keys.among(IN_CACHE.keys()), key -> counter.add(key >> 32));
          });
      time(
          "Range count, fan-out " + fanOut,
          () -> {
            RangeCounter counter = maker.call();
            CountMinSuite.load(key -> counter.add(key >> 32), IN_CACHE);
            return Loop.summing(
                Keys.among(IN_CACHE.keys()),
                key -> counter.count(key >> 32, (key >> 32) + (key & 0xFFF_FFFF)));
          });
    }
    survey(RangeCounter.spec(32, 0.05), RangeCounter.spec(32, 2e-4), 1 << 20);
  }
}
