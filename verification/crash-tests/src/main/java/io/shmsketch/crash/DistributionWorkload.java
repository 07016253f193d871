package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.DistributionSketch;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** All workers record the same few integers, which the sketch keeps exactly. */
abstract class DistributionWorkload<T extends DistributionSketch> extends Workload<T>
    implements Samples.Filler {
  static final int VALUES = 8;

  DistributionWorkload(String name, Supplier<SketchSpec<T>> spec) {
    super(name, spec);
  }

  private static long valueOf(long key) {
    return Ledger.stepOf(key) % VALUES;
  }

  @Override
  void step(T sketch, long key) {
    sketch.record(valueOf(key));
  }

  @Override
  void probe(T sketch) {
    require(sketch.distribution().buckets().size() <= VALUES, "a value was invented");
  }

  @Override
  boolean shows(T sketch, long key, int missing) {
    return sketch.count() > Ledger.stepOf(key) - missing;
  }

  @Override
  void check(T sketch, Ledger ledger) {
    long[] exact = new long[VALUES];
    ledger.acknowledged().forEach(key -> exact[(int) valueOf(key)]++);
    Distribution found = sketch.distribution();
    for (int value = 0; value < VALUES; value++) {
      require(found.rank(value + 1) - found.rank(value) >= exact[value], "a value was lost");
    }
    long extra = found.count() - LongStream.of(exact).sum();
    require(extra <= ledger.doubts(), "the count is off by " + extra);
  }

  @Override
  public void add(Sketch sketch, long[] keys) {
    ((DistributionSketch) sketch).recordAll(keys, 0, keys.length);
  }

  @Override
  public boolean holds(Sketch sketch, long[] keys) {
    return ((DistributionSketch) sketch).count() >= keys.length;
  }
}
