package io.shmsketch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.Race;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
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
      try (KeyView view = hasher.view(buffer, 3, key.length, BufferAccess.INSTANCE)) {
        assertThat(view.hash()).isEqualTo(expected);
      }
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
    random
        .ints(random.nextInt(1 << random.nextInt(10)), 0, limit)
        .filter(point -> Character.getType(point) != Character.SURROGATE)
        .forEach(text::appendCodePoint);
    long expected = Hashing.xxh3_64().hashBytesToLong(text.toString().getBytes(UTF_8));
    assertThat(hasher.hash(text)).isEqualTo(expected);
    assertThat(hasher.hash(text.toString())).isEqualTo(expected);
    KeyBatch batch = new KeyBatch().add("first").add(text).add(text.toString());
    for (int i = 1; i < batch.size(); i++) {
      assertThat(
              hasher.hash(batch.array(), batch.offset(i), batch.length(i), BufferAccess.INSTANCE))
          .isEqualTo(expected);
    }

    text.insert(random.nextInt(text.length() + 1), (char) random.nextInt(0xD800, 0xE000));
    for (CharSequence broken : List.of(text, text.toString())) {
      assertThatThrownBy(() -> hasher.hash(broken)).hasMessageContaining("lone surrogate");
      assertThatThrownBy(() -> batch.add(broken)).hasMessageContaining("lone surrogate");
    }
    assertThat(batch.size()).isEqualTo(3);
  }

  @Property(seed = "3", tries = 5)
  void aStringOfAnyLengthHashesAsItsBytesWhereverItStopsBeingAscii(@ForAll long seed) {
    KeyHasher seeded = HashFunction.XXH3_64.hasher(seed);
    SplittableRandom random = new SplittableRandom(seed);
    for (int length = 1; length <= 70; length++) {
      for (int odd = -1; odd < length; odd++) {
        StringBuilder text = new StringBuilder();
        random.ints(length, 0, 128).forEach(text::appendCodePoint);
        if (odd >= 0) {
          text.setCharAt(odd, random.nextBoolean() ? 'é' : 'Ł');
        }
        byte[] bytes = text.toString().getBytes(UTF_8);
        assertThat(seeded.hash(text.toString()))
            .isEqualTo(Hashing.xxh3_64(seed).hashBytesToLong(bytes));
        try (KeyView view = seeded.view(text.toString())) {
          assertThat(Arrays.copyOf(view.array(), view.length())).isEqualTo(bytes);
        }
      }
    }
  }

  @Test
  void threadsThatShareAHasherNeverShareAView() {
    Race.run(
        3,
        thread -> {
          String key = ("thread " + thread).repeat(3);
          long expected = Hashing.xxh3_64().hashBytesToLong(key.getBytes(UTF_8));
          for (int i = 0; i < 1_000_000; i++) {
            if (hasher.hash(key) != expected) {
              throw new AssertionError("another thread's bytes were hashed");
            }
          }
        });
  }

  @Property(seed = "4", tries = 200)
  void aViewMatchesItsStoredCopyAndNoOtherKeyOfItsLength(
      @ForAll @Size(min = 1, max = 300) byte[] key) {
    Memory memory = Memory.allocate(320);
    try (KeyView view = hasher.view(key, 0, key.length, BufferAccess.INSTANCE)) {
      view.copyTo(memory, 8);
    }
    for (int changed = -1; changed < key.length; changed++) {
      byte[] other = Arrays.copyOf(key, key.length + 8);
      other[changed < 0 ? key.length : changed] ^= 1;
      try (KeyView view = hasher.view(other, 0, key.length, BufferAccess.INSTANCE)) {
        assertThat(view.matches(memory, 8)).isEqualTo(changed < 0);
      }
    }
  }

  @Test
  void anAccessorMayItselfUseASketch() {
    SkipListSet set = SkipListSet.spec(10).allocateDirect();
    KeyAccess<String> nosy =
        (text, index) -> {
          set.increment("other", 1);
          return (byte) text.charAt((int) index);
        };
    set.put("abc", 0, 3, nosy, 7);
    assertThat(set.score("abc")).isEqualTo(7);
  }

  @Test
  void aClearedBatchForgetsTheFormsOfItsKeys() {
    KeyBatch batch = new KeyBatch().add(1).add("one");
    assertThat(KeyType.values()).filteredOn(batch::suits).containsExactly(KeyType.UNDECLARED);
    batch.clear();
    assertThat(KeyType.values()).allMatch(batch.add(new byte[8])::suits);
  }

  @Property(seed = "3", tries = 100)
  void aLongIsItsLittleEndianBytes(@ForAll long key) {
    byte[] bytes = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(key).array();
    assertThat(hasher.hash(key)).isEqualTo(Hashing.xxh3_64().hashBytesToLong(bytes));
  }

  @Property(seed = "1")
  void aLongHashesAsItsBytesDoUnderAnySeed(@ForAll long key, @ForAll long seed) {
    assertThat(HashFunction.XXH3_64.hasher(seed).hash(key))
        .isEqualTo(Hashing.xxh3_64(seed).hashLongToLong(key));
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
