package io.shmsketch.benchmarks.suites;

import io.shmsketch.benchmarks.report.Report;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.cardinality.HyperLogLog;
import java.util.concurrent.Callable;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;

/** HyperLogLog beside its peers, all with 16,384 registers and keys that never repeat. */
final class HyperLogLogSuite extends Suite {
  private static final int PRECISION = 14;
  private static final int STREAMS = 40;
  private static final int STREAM_KEYS = 100_000;

  /** A distinct counter of any library. */
  private record Counter(LongConsumer add, DoubleSupplier estimate) {}

  HyperLogLogSuite() {
    for (String mode : MODES) {
      timeAdds(
          mode,
          () -> {
            HyperLogLog sketch = Scratch.mapped(in(mode, HyperLogLog.spec(PRECISION)));
            return new Counter(sketch::add, () -> (double) sketch.estimate());
          });
    }
    timeAdds(
        ": DataSketches",
        () -> {
          HllSketch sketch = new HllSketch(PRECISION, TgtHllType.HLL_8);
          return new Counter(sketch::update, sketch::getEstimate);
        });
    timeAdds(
        ": hash4j",
        () -> {
          var sketch = com.dynatrace.hash4j.distinctcount.HyperLogLog.create(PRECISION);
          return new Counter(
              key -> sketch.add(Floor.XXH3.hashLongToLong(key)), sketch::getDistinctCountEstimate);
        });
    floor("HyperLogLog add", () -> HyperLogLog.spec(PRECISION), Floor::read);
    goalAgainst("DataSketches", "HyperLogLog add" + ALONE, 2);
    survey(HyperLogLog.spec(PRECISION), HyperLogLog.spec(18), 16 << 20);
  }

  private void timeAdds(String suffix, Callable<Counter> maker) {
    time(
        "HyperLogLog add" + suffix,
        () ->
            Loop.updating(Keys.among(Long.MAX_VALUE), maker.call().add())
                .withFacts(() -> error(maker)));
  }

  private static String error(Callable<Counter> maker) throws Exception {
    double squares = 0;
    for (long stream = 0; stream < STREAMS; stream++) {
      Counter counter = maker.call();
      LongStream.range(stream * STREAM_KEYS, (stream + 1) * STREAM_KEYS)
          .map(Keys::key)
          .forEach(counter.add());
      squares += Math.pow(counter.estimate().getAsDouble() / STREAM_KEYS - 1, 2);
    }
    return Report.number(100 * Math.sqrt(squares / STREAMS)) + "% standard error";
  }
}
