package io.shmsketch.internal.type;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.membership.BloomFilter;
import java.io.ByteArrayInputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeaderTest {
  @Test
  void offsetsArePinned() {
    assertThat(
            List.of(
                Header.MAGIC_OFFSET,
                Header.VERSION_OFFSET,
                Header.TYPE_OFFSET,
                Header.HASH_OFFSET,
                Header.KEY_TYPE_OFFSET,
                Header.SEED_OFFSET,
                Header.LENGTH_OFFSET,
                Header.CREATION_ID_OFFSET,
                Header.FILE_ID_OFFSET,
                Header.SNAPSHOT_TIME_OFFSET,
                Header.PARAMETERS_OFFSET,
                Header.CHECKSUM_OFFSET,
                StatusWords.CLAIM,
                StatusWords.SEAL,
                StatusWords.BOOT,
                Header.BYTES))
        .containsExactly(0, 8, 10, 12, 14, 16, 24, 32, 40, 48, 56, 120, 128, 136, 144, 256);
  }

  @Test
  void anUnknownVersionIsRefusedByName() {
    byte[] bytes = BloomFilter.spec(10, 0.1).allocateDirect().toByteArray();
    assertThat(new String(bytes, 0, 8, US_ASCII)).isEqualTo("SHMSKTCH");
    bytes[Header.VERSION_OFFSET] = 2;
    assertThatThrownBy(() -> Sketch.fromBytes(bytes, Sketch.class))
        .isInstanceOf(SketchFormatException.class)
        .hasMessageContaining("format version 2");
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
