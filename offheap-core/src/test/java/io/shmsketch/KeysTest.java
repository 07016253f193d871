package io.shmsketch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.membership.BloomFilter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class KeysTest {
  private final KeyHasher hasher = HashFunction.XXH3_64.hasher(0);

  @Property(seed = "1", tries = 300)
  void everyBufferHashesAsXxh3OfItsBytes(@ForAll @Size(max = 600) byte[] key) {
    long expected = Hashing.xxh3_64().hashBytesToLong(key);
    ByteBuffer direct = ByteBuffer.allocateDirect(key.length + 5).put(3, key);
    ByteBuffer heap = ByteBuffer.allocate(key.length + 7).slice(2, key.length + 5).put(3, key);
    List<Object> buffers =
        List.of(
            direct,
            direct.duplicate().order(ByteOrder.LITTLE_ENDIAN),
            heap,
            heap.asReadOnlyBuffer(),
            new UnsafeBuffer(direct),
            new UnsafeBuffer(heap));
    for (Object buffer : buffers) {
      assertThat(hasher.hash(buffer, 3, key.length, BufferAccess.INSTANCE)).isEqualTo(expected);
      assertThat(KeyView.of(buffer, 3, key.length, BufferAccess.INSTANCE, 600).hash(hasher))
          .isEqualTo(expected);
    }
    KeyAccess<byte[]> own = (bytes, index) -> bytes[(int) index];
    assertThat(hasher.hash(key, 0, key.length, own)).isEqualTo(expected);
  }

  @Property(seed = "2", tries = 500)
  void textIsItsUtf8Bytes(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int[] limits = {0x80, 0x80, 0x100, 0x800, 0x10000, 0x110000};
    int limit = limits[random.nextInt(limits.length)];
    StringBuilder text = new StringBuilder();
    random.ints(random.nextInt(1 << random.nextInt(10)), 0, limit).forEach(text::appendCodePoint);
    if (random.nextInt(8) == 0) {
      text.insert(random.nextInt(text.length() + 1), (char) random.nextInt(0xD800, 0xE000));
    }
    long expected = Hashing.xxh3_64().hashBytesToLong(text.toString().getBytes(UTF_8));
    assertThat(hasher.hash(text)).isEqualTo(expected);
    assertThat(hasher.hash(text.toString())).isEqualTo(expected);
  }

  @Property(seed = "3", tries = 100)
  void aLongIsItsLittleEndianBytes(@ForAll long key) {
    byte[] bytes = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(key).array();
    assertThat(hasher.hash(key)).isEqualTo(Hashing.xxh3_64().hashBytesToLong(bytes));
  }

  @Test
  void badKeysAreRefusedAndChangeNothing() {
    BloomFilter filter = BloomFilter.spec(100, 0.01).allocateDirect();
    byte[] before = filter.toByteArray();
    assertThatThrownBy(() -> filter.add((String) null)).isInstanceOf(NullPointerException.class);
    assertThatThrownBy(() -> filter.add((byte[]) null, 0, 0))
        .isInstanceOf(NullPointerException.class);
    assertThatThrownBy(() -> filter.add(new byte[4], 2, 3))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> filter.add(new byte[4], 2, -1))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> filter.add(ByteBuffer.allocate(9).limit(4), 2, 3))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> filter.add(new byte[Sketch.MAX_KEY_BYTES + 1]))
        .hasMessageContaining("limit");
    assertThatThrownBy(() -> filter.add("é".repeat(Sketch.MAX_KEY_BYTES / 2 + 1)))
        .hasMessageContaining("limit");
    assertThatThrownBy(() -> filter.addEach(new long[3], new boolean[2]))
        .hasMessageContaining("answers");
    assertThat(filter.toByteArray()).isEqualTo(before);
  }
}
