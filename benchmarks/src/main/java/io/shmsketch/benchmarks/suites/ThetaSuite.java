package io.shmsketch.benchmarks.suites;

import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.ThetaSketch;
import java.io.IOException;
import java.util.function.LongConsumer;
import org.apache.datasketches.theta.UpdateSketch;

/** The sketches that hash as DataSketches does, beside its own, which serve one thread. */
final class ThetaSuite extends Suite {
  private static final int ENTRIES = 4096;

  /** A fifth of so many keys are in the sample, so each add of those searches the table. */
  private static final int FEW_KEYS = 8 * ENTRIES;

  ThetaSuite() {
    timeAdds("Theta add", Long.MAX_VALUE);
    timeAdds("Theta add, keys that repeat", FEW_KEYS);
    time("Theta batch add", () -> Loop.batch(Keys.among(Long.MAX_VALUE), ours()::addAll));
    goalAgainst("DataSketches", "Theta add", 1);
    time(
        "Shape: HyperLogLog add, hashing as DataSketches",
        () ->
            Loop.updating(
                Keys.among(Long.MAX_VALUE), Scratch.mapped(HyperLogLog.dataSketchesSpec(14))::add));
    survey(ThetaSketch.spec(ENTRIES), ThetaSketch.spec(1 << 16), 16 << 20);
  }

  private static ThetaSketch ours() throws IOException {
    return Scratch.mapped(ThetaSketch.spec(ENTRIES));
  }

  private void timeAdds(String name, long keys) {
    time(name, () -> Loop.updating(Keys.among(keys), ours()::add));
    time(
        name + ": DataSketches",
        () -> {
          LongConsumer add = UpdateSketch.builder().setNominalEntries(ENTRIES).build()::update;
          return Loop.updating(Keys.among(keys), add);
        });
  }
}
