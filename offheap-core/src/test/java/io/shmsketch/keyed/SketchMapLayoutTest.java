package io.shmsketch.keyed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.testkit.DocExample;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Pins the bytes that docs/sketch-map.md describes. */
class SketchMapLayoutTest {
  private static final int BODY = 256;

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Test
  void theTestVectorHasEveryWordThatChanges() throws IOException {
    String page = Files.readString(DocExample.ROOT.resolve("docs/sketch-map.md"));
    byte[] expected = new byte[5440];
    Pattern.compile("\\| (\\d+) \\| `0x(\\p{XDigit}{16})`")
        .matcher(page)
        .results()
        .forEach(
            row ->
                littleEndian(expected)
                    .putLong(
                        Integer.parseInt(row.group(1)), Long.parseUnsignedLong(row.group(2), 16)));
    SketchMap<HyperLogLog> map =
        SketchMap.spec(HyperLogLog.spec(4), 1, 8).withSeed(0).allocateDirect();
    map.getOrCreate("/home").add("alice");
    byte[] actual = map.toByteArray();
    Arrays.fill(actual, 0, BODY, (byte) 0);
    assertThat(actual).isEqualTo(expected);
    long hash = Hashing.xxh3_64().hashBytesToLong("/home".getBytes(UTF_8));
    assertThat(page).contains("has the hash `0x%016X`".formatted(hash));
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
    // The first record is at 528, after two heads, so its value is at 544.
    assertThat(ByteBuffer.wrap(map.toByteArray(), 576, 2048))
        .isEqualTo(ByteBuffer.wrap(sketch.toByteArray(), BODY, 2048));
  }
}
