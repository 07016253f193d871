package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFormatException;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.internal.type.Header;
import io.shmsketch.membership.GrowingBloomFilter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/** The Jazzer target: any bytes import as a working sketch, or fail with a typed error. */
public final class ParserFuzzer {
  private static final int CHECKSUM_OFFSET = 120;
  private static final int SEAL_OFFSET = 136;
  private static final HyperLogLog REDIS = HyperLogLog.redisSpec().allocateDirect();

  private ParserFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    try {
      REDIS.mergeRedisValue(input);
    } catch (SketchFormatException refused) {
      importAndUse(input);
      importAndUse(withChecksumsMended(input));
    }
  }

  /** Lets mutations reach the code behind the checksums. */
  private static byte[] withChecksumsMended(byte[] input) {
    ByteBuffer bytes = ByteBuffer.wrap(input.clone()).order(ByteOrder.LITTLE_ENDIAN);
    if (input.length >= Header.BYTES) {
      CRC32C crc = new CRC32C();
      crc.update(input, 0, CHECKSUM_OFFSET);
      bytes.putLong(CHECKSUM_OFFSET, crc.getValue()).putLong(SEAL_OFFSET, 0);
    }
    return bytes.array();
  }

  private static void importAndUse(byte[] bytes) throws IOException {
    try (Sketch sketch = Sketch.readFrom(new ByteArrayInputStream(bytes), Sketch.class)) {
      // A mutated spec may rightly ask for a huge layer.
      if (!(sketch instanceof GrowingBloomFilter)) {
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
