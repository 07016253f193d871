package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.Chains.NONE;
import static io.shmsketch.internal.chain.HomeBuckets.isHome;
import static io.shmsketch.internal.chain.WordTable.ADDED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.KeyType;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pins the bytes that docs/format-tables.md describes, in a table with one bucket. */
class HomeBucketsTest {
  private static final int TAGS = 512;
  private static final int CLAIMS = 520;
  private static final int FIRST_SLOT = 544;
  private static final KeyHasher HASHER = HashFunction.XXH3_64.hasher(1, KeyType.UNDECLARED, 200);
  private static final HomeShape SHAPE = new HomeShape(4, 200);

  private final Memory memory = blank();
  private final GrowingTable table = new GrowingTable(memory, SHAPE, HASHER);

  private static Memory blank() {
    return Memory.allocate(HeaderBytes.BYTES + SHAPE.bodyBytes());
  }

  private static KeyView key(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return new KeyView().setStored(bytes, bytes.length, HASHER);
  }

  private long add(String text, int band) {
    assertThat(table.add(key(text), NONE, ValueWord.of(5), band, false)).isEqualTo(ADDED);
    return table.find(key(text));
  }

  private static List<String> keysOf(GrowingTable table) {
    table.verify();
    List<String> keys = new ArrayList<>();
    table.forEach(record -> keys.add(new String(table.keyOf(record), UTF_8)));
    return keys;
  }

  @Test
  void aRecordTakesAsManySlotsAsItsKeyNeeds() {
    String longer = "b".repeat(25);
    add(longer, 3);
    add("a", 0);
    assertThat(memory.getPlain(TAGS))
        .isEqualTo((key(longer).hash() & 127) + 128 + (((key("a").hash() & 127) + 128) << 16));
    assertThat(memory.getPlain(CLAIMS)).isEqualTo(3 * 128 + 26 + (127 << 9) + (2 << 18));
    assertThat(memory.getPlain(FIRST_SLOT + 32)).isEqualTo('b');
    assertThat(memory.getPlain(FIRST_SLOT + 64)).isEqualTo(10);
    assertThat(memory.getPlain(FIRST_SLOT + 72)).isEqualTo('a');
  }

  @Test
  void aKeyThatFindsNoRoomSealsItsHomeAndOneThatCouldNeverFitDoesNot() {
    assertThat(isHome(add("a".repeat(121), 0))).isFalse();
    assertThat(isHome(add("a".repeat(120), 0))).isTrue();
    assertThat(memory.getPlain(TAGS)).isPositive();
    assertThat(isHome(add("b".repeat(89), 0))).isFalse();
    assertThat(memory.getPlain(TAGS)).isNegative();
    assertThat(isHome(add("c", 0))).isFalse();
    assertThat(keysOf(table)).hasSize(4);
  }

  @Test
  void aKilledAdderWastesOnlyItsSlot() {
    add("a", 0);
    memory.putPlain(TAGS, 0);
    assertThat(table.find(key("a"))).isEqualTo(NONE);
    List<String> keys = List.of("a", "b", "c", "d", "e", "");
    assertThat(keys).allMatch(key -> isHome(add(key, 0)));
    assertThat(keysOf(table)).isEqualTo(keys);
  }

  @Test
  void aSuccessorIsInTheChainsAndACopyBringsItHome() {
    long first = add("a", 0);
    assertThat(table.compareAndSet(first, ValueWord.of(5), ValueWord.closed(10))).isTrue();
    assertThat(table.add(key("a"), first, ValueWord.of(6), 2, true)).isEqualTo(ADDED);
    assertThat(isHome(table.find(key("a")))).isFalse();
    assertThat(keysOf(table)).containsExactly("a");

    Memory target = blank();
    table.copyTo(target, HeaderBytes.BYTES);
    GrowingTable copy = new GrowingTable(target, SHAPE, HASHER);
    long record = copy.find(key("a"));
    assertThat(isHome(record)).isTrue();
    assertThat(ValueWord.count(copy.load(record), copy.band(record))).isEqualTo(Long.MIN_VALUE + 6);
  }

  @Test
  void aFlippedBitOfATagALengthOrAKeyIsFound() {
    // With one bucket only the tag checks a key, so one flip in 128 would pass, but none of these.
    add("b".repeat(32), 0);
    for (int offset : new int[] {TAGS, CLAIMS, FIRST_SLOT + 8, FIRST_SLOT + 32}) {
      long word = memory.getPlain(offset);
      for (int bit = 0; bit < 7; bit++) {
        memory.putPlain(offset, word ^ 1L << bit);
        assertThatThrownBy(table::verify).isInstanceOf(SketchDamagedException.class);
      }
      memory.putPlain(offset, word);
    }
  }
}
