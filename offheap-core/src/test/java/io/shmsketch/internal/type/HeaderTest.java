package io.shmsketch.internal.type;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import java.io.ByteArrayInputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeaderTest {
  @Test
  void offsetsArePinned() {
    assertThat(
            List.of(
                HeaderBytes.MAGIC_OFFSET,
                HeaderBytes.VERSION_OFFSET,
                HeaderBytes.TYPE_OFFSET,
                HeaderBytes.HASH_OFFSET,
                HeaderBytes.KEY_TYPE_OFFSET,
                HeaderBytes.SEED_OFFSET,
                HeaderBytes.LENGTH_OFFSET,
                HeaderBytes.CREATION_ID_OFFSET,
                HeaderBytes.FILE_ID_OFFSET,
                HeaderBytes.SNAPSHOT_TIME_OFFSET,
                HeaderBytes.PARAMETERS_OFFSET,
                HeaderBytes.CHECKSUM_OFFSET,
                StatusWords.CLAIM,
                StatusWords.SEAL,
                StatusWords.BOOT,
                Header.BYTES))
        .containsExactly(0, 8, 10, 12, 14, 16, 24, 32, 40, 48, 56, 120, 128, 136, 144, 256);
  }

  @Test
  void theOffsetsOfFormatTwoArePinned() {
    assertThat(
            List.of(
                HeaderBytes.LAYOUT_VERSION_OFFSET,
                HeaderBytes.FLAGS_OFFSET,
                StatusWords.LENGTH,
                StatusWords.PULSE,
                StatusWords.WRITER,
                HeaderBytes.NESTED_SPEC_OFFSET))
        .containsExactly(124, 126, 152, 160, 168, 176);
  }

  @Test
  void aNewHeaderHasTheNewestFormat() {
    assertThat(new HeaderBytes(BloomFilter.spec(10, 0.1).toByteArray()).version()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"124, unknown layout version 9", "126, flags 0x9", "10, unknown type 2313"})
  void whatALaterReleaseAddsIsRefusedByName(int offset, String message) {
    HeaderBytes header = new HeaderBytes(GrowingBloomFilter.spec(10, 0.1).toByteArray());
    header.fields().putChar(offset, (char) (offset == HeaderBytes.TYPE_OFFSET ? 0x909 : 9));
    assertThatThrownBy(() -> Header.parse(header.withChecksum()))
        .hasMessageContainingAll(message, "newer release");
  }

  @Test
  void aSpecTravelsAsBytes() throws SketchFormatException {
    SketchSpec<?> spec = GrowingBloomFilter.spec(10, 0.1).withSeed(3).longKeys();
    assertThat(SketchSpec.fromBytes(spec.toByteArray())).isEqualTo(spec);
    assertThat(spec.askedParameters()).containsOnlyKeys("capacity", "fpp", "max-bytes");
  }

  @Test
  void anUnknownVersionIsRefusedByName() {
    byte[] bytes = BloomFilter.spec(10, 0.1).allocateDirect().toByteArray();
    assertThat(new String(bytes, 0, 8, US_ASCII)).isEqualTo("SHMSKTCH");
    bytes[HeaderBytes.VERSION_OFFSET] = 4;
    assertThatThrownBy(() -> Sketch.fromBytes(bytes, Sketch.class))
        .isInstanceOf(SketchFormatException.class)
        .hasMessageContaining("format version 4");
  }

  @Test
  void aShortStreamThatClaimsAHugeSketchAllocatesLittle() {
    Memory memory = Memory.allocate(4096);
    new Header((Spec<?>) BloomFilter.spec(100_000_000_000L, 0.01), FileIdentity.NONE)
        .writeTo(memory);
    byte[] bytes = new byte[4096];
    memory.getBytes(0, bytes, 0, bytes.length);
    assertThatThrownBy(() -> Sketch.readFrom(new ByteArrayInputStream(bytes), Sketch.class))
        .hasMessageContaining("truncated");
  }
}
