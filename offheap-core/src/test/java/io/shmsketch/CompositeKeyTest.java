package io.shmsketch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.membership.BloomFilter;
import io.shmsketch.ordered.ScoredMember;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.Allocations;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class CompositeKeyTest {
  private final CompositeKey key = new CompositeKey();

  @Test
  void itsBytesAreAsDocumented() {
    assertThat(key.clear().add("acme").add(42)).hasToString("acme|42");
    assertThat(key.clear().add("a|b").add("").add("c\\").add(-7)).hasToString("a\\|b||c\\\\|-7");
    assertThat(key.clear().add("鍵").add(0).bytes()).isEqualTo(UTF_8.encode("鍵|0"));
  }

  @Test
  void everyFormOfAPartIsItsBytes() {
    byte[] padded = "-é|-".getBytes(UTF_8);
    KeyAccess<byte[]> own = (bytes, index) -> bytes[(int) index];
    key.add(CharBuffer.wrap("é|"))
        .add("é|".getBytes(UTF_8))
        .add(padded, 1, 3)
        .add(ByteBuffer.wrap(padded, 1, 3))
        .add(ByteBuffer.wrap(padded), 1, 3)
        .add(new UnsafeBuffer(padded, 1, 3))
        .add(new UnsafeBuffer(padded), 1, 3)
        .add(padded, 1, 3, own);
    assertThat(key).hasToString("é\\||".repeat(7) + "é\\|");
  }

  @Property(seed = "1", tries = 300)
  void aNumberIsItsDigits(@ForAll long number) {
    assertThat(key.clear().add(number)).hasToString(Long.toString(number));
    assertThat(key.add(number).partAsLong(1)).isEqualTo(number);
  }

  /** Since the parts can be read back, no two lists of parts make the same key. */
  @Property(seed = "2", tries = 300)
  void aStoredKeyGivesBackItsParts(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    byte[] alphabet = {'|', '\\', 'a', 0, -1};
    byte[][] parts = new byte[1 + random.nextInt(5)][];
    CompositeKey built = new CompositeKey();
    for (int i = 0; i < parts.length; i++) {
      parts[i] = new byte[random.nextInt(1 << random.nextInt(7))];
      for (int at = 0; at < parts[i].length; at++) {
        parts[i][at] = alphabet[random.nextInt(alphabet.length)];
      }
      built.add(parts[i]);
    }
    SkipListSet set = SkipListSet.spec(1, 1024).textKeys().allocateDirect();
    set.put(built.bytes(), 1);
    ScoredMember stored = new ScoredMember();
    set.first(stored);

    assertThat(key.read(stored.array(), 0, stored.length()).size()).isEqualTo(parts.length);
    for (int i = 0; i < parts.length; i++) {
      assertThat(key.part(i)).isEqualTo(parts[i]);
    }
  }

  @Test
  void worksInSingleCallsAndBatchesWithoutGarbage() {
    BloomFilter filter = BloomFilter.spec(1000, 1e-4).textKeys().allocateDirect();
    KeyBatch batch = new KeyBatch();
    Runnable use =
        () -> {
          filter.add(key.clear().add("ab").add("c").bytes());
          batch.clear();
          filter.addAll(batch.add(key.clear().add("é|").add(Long.MIN_VALUE).bytes()));
        };
    assertThat(Allocations.of(use)).isZero();
    assertThat(filter.mightContain("ab|c")).isTrue();
    assertThat(filter.mightContain("é\\||-9223372036854775808")).isTrue();
    assertThat(filter.mightContain(key.clear().add("a").add("bc").bytes())).isFalse();
  }

  @Test
  void refusalsChangeNothing() {
    assertThatThrownBy(key::bytes).hasMessageContaining("at least one part");
    key.add("a");
    assertThatThrownBy(() -> key.add("x\uD800")).hasMessageContaining("surrogate");
    assertThatThrownBy(() -> key.add("|".repeat(Sketch.MAX_KEY_BYTES / 2)))
        .hasMessageContaining("limit");
    assertThatThrownBy(() -> key.add(new byte[2], 1, 2))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> key.read("b\\".getBytes(UTF_8))).hasMessageContaining("byte 1");
    assertThatThrownBy(() -> key.read("\\b".getBytes(UTF_8))).hasMessageContaining("byte 0");
    assertThatThrownBy(() -> key.part(1)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> key.partAsLong(0)).isInstanceOf(NumberFormatException.class);
    assertThat(key.add("b")).hasToString("a|b");
  }
}
