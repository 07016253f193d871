package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.testkit.KeyStream;
import java.util.Arrays;
import java.util.Map;

/**
 * Every lane goes through the same keys in the same order, so workers race to create each, and the
 * map grows from its smallest size all the while. Each sketch counts its steps exactly.
 */
final class SketchMapWorkload extends Workload<SketchMap<CountMinSketch>>
    implements Samples.Filler {
  private static final int STEPS_PER_KEY = 4;

  SketchMapWorkload() {
    super("sketch-map", () -> SketchMap.spec(CountMinSketch.specOfSize(2, 1), 1));
  }

  private static long groupOf(long key) {
    return Ledger.stepOf(key) / STEPS_PER_KEY;
  }

  @Override
  void step(SketchMap<CountMinSketch> map, long key) {
    map.getOrCreate(groupOf(key)).add(key);
  }

  @Override
  boolean shows(SketchMap<CountMinSketch> map, long key, int missing) {
    CountMinSketch counts = map.get(groupOf(key));
    return counts != null && counts.estimate(key) > 0;
  }

  @Override
  void check(SketchMap<CountMinSketch> map, Ledger ledger) {
    Map<Long, Long> exact =
        KeyStream.counts(ledger.acknowledged().map(SketchMapWorkload::groupOf).toArray());
    long[] extra = {0};
    map.forEach(
        (key, counts) -> {
          Long steps = exact.remove(key.asLong());
          long over = counts.total() - (steps == null ? 0 : steps);
          require(over >= 0, "an update was lost, or went to a second sketch of its key");
          extra[0] += over;
        });
    require(exact.isEmpty(), "a key was lost");
    require(extra[0] <= ledger.doubts(), "the totals are over by " + extra[0]);
  }

  @Override
  public void add(Sketch sketch, long[] keys) {
    SketchMap<Sketch> map = SketchMap.cast(sketch, Sketch.class);
    for (long key : keys) {
      Samples.add(map.getOrCreate(Samples.bytesOf(key)), key, key + 1);
    }
  }

  @Override
  public boolean holds(Sketch sketch, long[] keys) {
    SketchMap<Sketch> map = SketchMap.cast(sketch, Sketch.class);
    return Arrays.stream(keys)
        .allMatch(
            key -> {
              Sketch inner = map.get(Samples.bytesOf(key));
              return inner != null && Samples.holds(inner, new long[] {key});
            });
  }
}
