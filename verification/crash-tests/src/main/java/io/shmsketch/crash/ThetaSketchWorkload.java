package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.cardinality.Overlap;
import io.shmsketch.cardinality.ThetaSketch;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Every acknowledged key whose hash is below theta must be in the sample, and no stranger. */
final class ThetaSketchWorkload extends Workload<ThetaSketch> implements Samples.Filler {
  private static final int MIN_ENTRIES = 16;

  ThetaSketchWorkload() {
    super("theta", () -> ThetaSketch.spec(1024));
  }

  /** Compares a sketch with one that is large enough to hold some keys exactly. */
  private static Overlap compare(long[] keys, Sketch sketch) {
    try (ThetaSketch exact =
        ThetaSketch.spec(Math.max(MIN_ENTRIES, keys.length))
            .withSeed(sketch.spec().seed())
            .allocateDirect()) {
      exact.addAll(keys);
      return exact.overlap((ThetaSketch) sketch);
    }
  }

  @Override
  void step(ThetaSketch sketch, long key) {
    sketch.add(key);
  }

  @Override
  boolean shows(ThetaSketch sketch, long key, int missing) {
    return holds(sketch, new long[] {key});
  }

  @Override
  void check(ThetaSketch sketch, Ledger ledger) {
    long[] acknowledged = ledger.acknowledged().toArray();
    require(holds(sketch, acknowledged), "a hash below theta was lost");
    long[] begun =
        LongStream.range(0, ledger.lanes())
            .flatMap(
                lane ->
                    LongStream.rangeClosed(
                        Ledger.key((int) lane, 0), Ledger.key((int) lane, ledger.done((int) lane))))
            .toArray();
    require(compare(begun, sketch).onlySecond().value() == 0, "it has a hash that nobody added");
    require(sketch.upperBound(5) >= acknowledged.length, "the estimate is too low");
  }

  @Override
  public void add(Sketch sketch, long[] keys) {
    Arrays.stream(keys).forEach(key -> ((ThetaSketch) sketch).add(Samples.bytesOf(key)));
  }

  @Override
  public boolean holds(Sketch sketch, long[] keys) {
    return compare(keys, sketch).onlyFirst().value() == 0;
  }
}
