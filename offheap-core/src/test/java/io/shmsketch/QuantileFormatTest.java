package io.shmsketch;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.type.Header;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.quantile.WindowedQuantileSketch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The test vectors of docs/format-quantiles.md are what the sketches write. */
class QuantileFormatTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final long TIME = 1_700_000_000_000L;

  private static void assertDocumented(Sketch sketch, String note) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(sketch.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
    StringBuilder block = new StringBuilder("```text\n" + note);
    block.append("length ").append(bytes.capacity()).append('\n');
    for (int offset = Header.BYTES; offset < bytes.capacity(); offset += Long.BYTES) {
      if (bytes.getLong(offset) != 0) {
        block.append("word %s is 0x%016X\n".formatted(offset, bytes.getLong(offset)));
      }
    }
    assertThat(Files.readString(Path.of("../docs/format-quantiles.md"))).contains(block + "```");
  }

  @Test
  void quantiles() throws IOException {
    QuantileSketch sketch = QuantileSketch.spec(0.01).allocateDirect();
    sketch.record(-1000);
    sketch.record(0, 2);
    sketch.record(1000, 3);
    assertDocumented(sketch, "");
  }

  @Test
  void windowedQuantiles() throws IOException {
    WindowedQuantileSketch sketch =
        WindowedQuantileSketch.spec(0.01, MINUTE, 6).allocateDirect().withClock(() -> TIME);
    sketch.record(1000, 3);
    assertDocumented(sketch, "");
  }

  @Test
  void windowedHeavyHitters() throws IOException {
    WindowedHeavyHitters sketch =
        WindowedHeavyHitters.spec(0.1, MINUTE, 6, 8).allocateDirect().withClock(() -> TIME);
    sketch.add("hello", 3);
    long hash = HashFunction.XXH3_64.hasher(sketch.spec().seed()).hash("hello");
    assertDocumented(sketch, "h is 0x%016X\n".formatted(hash));
  }
}
