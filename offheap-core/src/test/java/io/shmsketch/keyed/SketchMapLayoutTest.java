package io.shmsketch.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

/** Pins the bytes that docs/format-tables.md describes. */
class SketchMapLayoutTest {
  private static final int BODY = 256;

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Test
  void theInnerSpecEndsTheHeaderAndRepeatsTheFieldsOfItsOwn() {
    SketchSpec<HyperLogLog> inner = HyperLogLog.spec(9).withSeed(77).longKeys();
    ByteBuffer own = littleEndian(inner.toByteArray());
    ByteBuffer map = littleEndian(SketchMap.spec(inner, 1).toByteArray());
    assertThat(map.getShort(176)).isOne();
    assertThat(map.slice(178, 14)).isEqualTo(own.slice(10, 14));
    assertThat(map.slice(192, 64)).isEqualTo(own.slice(56, 64));
  }

  @Test
  void aLargeBodyStartsOnACacheLine() {
    SketchMap<HyperLogLog> map = SketchMap.spec(HyperLogLog.spec(11), 2).allocateDirect();
    HyperLogLog sketch = map.getOrCreate("a");
    for (long key = 0; key < 100_000; key++) {
      sketch.add(key);
    }
    // The clock, the directory and one head end at 3848. The counter has two lines from 3904, and
    // the first region's lease has one.
    assertThat(ByteBuffer.wrap(map.toByteArray(), 4096, 2048))
        .isEqualTo(ByteBuffer.wrap(sketch.toByteArray(), BODY, 2048));
  }
}
