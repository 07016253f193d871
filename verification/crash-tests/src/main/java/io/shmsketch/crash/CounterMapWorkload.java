package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.exact.CounterMap;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * A step adds 1 to a counter that all lanes share, and creates one of its own. Some steps also
 * reserve the only place under a limit of their own, and give it back.
 */
final class CounterMapWorkload extends Workload<CounterMap> implements Samples.Filler {
  private static final int SHARED = 50;
  private static final int STEPS_PER_RESERVE = 8;

  CounterMapWorkload() {
    super("counters", () -> CounterMap.spec(8192, Long.BYTES));
  }

  @Override
  void step(CounterMap map, long key) {
    map.addAndGet(-1 - key % SHARED, 1);
    require(map.addAndGet(key, -key) == -key, "a new counter did not start from 0");
    if (key % STEPS_PER_RESERVE == 0) {
      require(map.tryAdd(key, 1, -key, 1 - key), "an add within a limit was refused");
      require(!map.tryAdd(key, 1, -key, 1 - key), "a limit was passed");
      require(map.compareAndSet(key, 1 - key, -key), "a count was lost");
    }
  }

  @Override
  boolean shows(CounterMap map, long key, int missing) {
    return map.get(key) == -key
        && map.get(-1 - key % SHARED) > Ledger.stepOf(key) / SHARED - missing;
  }

  @Override
  void check(CounterMap map, Ledger ledger) {
    require(ledger.acknowledged().allMatch(key -> map.get(key) == -key), "a counter was lost");
    long extra = LongStream.range(-SHARED, 0).map(map::get).sum() - ledger.acknowledged().count();
    require(extra >= 0 && extra <= ledger.doubts(), "the shared counts are off by " + extra);
  }

  @Override
  public void add(Sketch map, long[] keys) {
    Arrays.stream(keys).forEach(key -> ((CounterMap) map).addAndGet(Samples.bytesOf(key), 1));
  }

  @Override
  public boolean holds(Sketch map, long[] keys) {
    return Arrays.stream(keys).allMatch(key -> ((CounterMap) map).get(Samples.bytesOf(key)) > 0);
  }
}
