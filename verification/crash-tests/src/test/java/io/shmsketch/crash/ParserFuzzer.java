package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.membership.GrowingBloomFilter;
import java.io.ByteArrayInputStream;
import java.io.IOException;

/** The Jazzer target: any bytes import as a working sketch, or fail with a typed error. */
public final class ParserFuzzer {

  private static final HyperLogLog REDIS = HyperLogLog.redisSpec().allocateDirect();

  private ParserFuzzer() {}

  /** Returns whether the bytes are those of a DataSketches sketch, which must then work. */
  private static boolean importsFromDataSketches(byte[] input) throws SketchFormatException {
    try (ThetaSketch theta = ThetaSketch.spec(16).allocateDirect();
        HyperLogLog hll = HyperLogLog.dataSketchesSpec(4).allocateDirect()) {
      try {
        if (input.length > 2 && input[2] == 7) { // the family of HyperLogLogs
          hll.mergeDataSketchesBytes(input);
        } else {
          theta.mergeDataSketchesBytes(input);
        }
      } catch (SketchFormatException | SpecMismatchException refused) {
        if (theta.upperBound(1) + hll.estimate() > 0) {
          throw new AssertionError("bytes that were refused changed a sketch", refused);
        }
        return false;
      }
      theta.mergeDataSketchesBytes(theta.toDataSketchesBytes());
      hll.mergeDataSketchesBytes(hll.toDataSketchesBytes());
      theta.verify();
      hll.verify();
      return true;
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (importsFromDataSketches(input)) {
      return;
    }
    try {
      REDIS.mergeRedisValue(input);
    } catch (SketchFormatException refused) {
      importAndUse(input);
      importAndUse(withChecksumsMended(input));
    }
  }

  /** Lets mutations reach the code behind the checksums. */
  private static byte[] withChecksumsMended(byte[] input) {
    HeaderBytes header = new HeaderBytes(input).withChecksum();
    header.fields().putLong(StatusWords.SEAL, 0);
    byte[] mended = input.clone();
    System.arraycopy(header.toByteArray(), 0, mended, 0, Math.min(input.length, HeaderBytes.BYTES));
    return mended;
  }

  private static void importAndUse(byte[] bytes) throws IOException {
    try (Sketch sketch = Sketch.readFrom(new ByteArrayInputStream(bytes), Sketch.class)) {
      // A mutated spec may rightly ask for a huge layer.
      if (!(sketch instanceof GrowingBloomFilter) && !sketch.isReadOnly()) {
        Samples.add(sketch, 0, 3);
      }
      Samples.holds(sketch, 3);
      sketch.statistics();
      sketch.spec().accuracy();
      sketch.toByteArray();
    } catch (SketchFormatException | SketchDamagedException | UpdateRefusedException typed) {
      // The expected ways to refuse.
    } catch (IllegalArgumentException e) {
      if (!e.getMessage()
          .matches(".*(longer than the limit|a value must be).*")) { // by a mutated limit
        throw e;
      }
    }
  }
}
