package io.shmsketch.internal.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFullException;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.table.Heads.Level;
import io.shmsketch.testkit.Effort;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Puts a table in each state that a kill, a stop or damage can leave, which a race seldom meets.
 */
class TableStepsTest {
  private static final KeyHasher HASHER = HashFunction.XXH3_64.hasher(1);

  // Values of these lengths lie at home, in their bucket's block, and outside.
  private static final int AT_HOME = 8;
  private static final int IN_BLOCK = 120;
  private static final int OUTSIDE = 300;

  private final Map<Long, byte[]> expected = new HashMap<>();
  private long time = 1000;
  private EpochClock clock = () -> time;

  private Table table(long capacity, long sizeLimit) {
    return table(TableShape.ofEven(capacity, Long.BYTES, Long.BYTES, true), sizeLimit);
  }

  private Table table(TableShape shape, long sizeLimit) {
    Memory memory = Memory.allocate(shape.rootBytes());
    Table.Place place = new Table.Place(memory, memory, HeaderBytes.BYTES);
    return new Table(place, shape, sizeLimit, HASHER, true, () -> clock.time());
  }

  private static byte[] value(int length, long content) {
    byte[] value = new byte[length];
    Arrays.fill(value, (byte) content);
    return value;
  }

  private void put(Table table, long key, byte[] value, long deadline) {
    try (KeyView view = HASHER.view(key)) {
      while (!table.put(table.readForUpdate(view), deadline, value, value.length)) {
        // It has split a bucket.
      }
    }
    expected.put(key, value);
  }

  private void put(Table table, long key, byte[] value) {
    put(table, key, value, Table.NEVER);
  }

  private void remove(Table table, long key) {
    try (KeyView view = HASHER.view(key)) {
      for (Lookup entry = table.readForUpdate(view);
          entry.isPresent() && !table.remove(entry);
          entry = table.readForUpdate(view)) {
        // It has finished a split.
      }
    }
    expected.remove(key);
  }

  private void assertHoldsAll(Table table) {
    expected.forEach(
        (key, value) -> {
          try (KeyView view = HASHER.view(key)) {
            Lookup entry = table.read(view);
            assertThat(entry.isPresent() && entry.valueEquals(value)).isTrue();
          }
        });
    new Walk(table, 0).verify(item -> {});
    assertThat(new Walk(table, 0).count(Long.MAX_VALUE)).isEqualTo(expected.size());
    long[] scanned = {0};
    long cursor = 0;
    do {
      cursor = new Walk(table, 0).scan(cursor, 3, item -> scanned[0]++);
    } while (cursor != 0);
    assertThat(scanned[0]).isEqualTo(expected.size());
  }

  private static Level addLevel(Table table) {
    long bytes = 2 * table.heads.newest().count() * Long.BYTES;
    table.segments.add(table.segments.all(), Segments.Kind.HEADS, bytes);
    return table.heads.newest();
  }

  private static void change(Level level, long index, LongUnaryOperator how) {
    long hash = level.hashOf(index);
    level.compareAndSet(hash, level.get(hash), how.applyAsLong(level.get(hash)));
  }

  /** Every second update brings back the very slot or block that the stale writer read. */
  @ParameterizedTest
  @ValueSource(ints = {AT_HOME, IN_BLOCK, OUTSIDE})
  void aWriterThatReadBeforeOtherUpdatesFails(int length) {
    Table table = table(1, 1 << 20);
    put(table, 1, value(length, 0));
    for (int updates = 1; updates <= 12; updates++) {
      try (KeyView view = HASHER.view(1)) {
        Lookup stale = table.readForUpdate(view);
        for (int update = 0; update < updates; update++) {
          put(table, 1, value(length, update));
        }
        assertThat(table.put(stale, Table.NEVER, value(length, -1), length)).isFalse();
      }
      assertHoldsAll(table);
    }
    remove(table, 1);
    assertThat(table.room.fill()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "8, 0", "300, 0", "8, 2"})
  void aWriterThatReadBeforeTheVersionsWereRaisedFails(int length, int levels) {
    Table table = table(1, 1 << 20);
    for (int level = 0; level < levels; level++) {
      addLevel(table);
    }
    if (length > 0) {
      put(table, 1, value(length, 0));
    }
    try (KeyView view = HASHER.view(1)) {
      Lookup stale = table.readForUpdate(view);
      table.interruptUpdates();
      assertThat(table.putWord(stale, Table.NEVER, 7)).isFalse();
    }
    put(table, 2, value(AT_HOME, 2)); // The freeze has been withdrawn.
    assertHoldsAll(table);
  }

  @Test
  void aSplitterThatWakesLateUndoesNothing() {
    Table table = table(1, 1 << 20);
    put(table, 1, value(IN_BLOCK, 1));
    put(table, 2, value(OUTSIDE, 2));
    addLevel(table);
    change(table.heads.level(0), 0, head -> head | Heads.FROZEN);
    try (KeyView view = HASHER.view(2)) {
      Lookup stale = table.readForUpdate(view);
      put(table, 1, value(IN_BLOCK, 3));
      put(table, 2, value(OUTSIDE, 4));
      assertThat(table.readOutside(stale, stale.at)).isFalse();
      assertThat(table.remove(stale)).isFalse();
    }
    assertHoldsAll(table);
    remove(table, 1);
    remove(table, 2);
    assertThat(table.room.fill()).isZero();
  }

  @Test
  void aKeyThatIsRenewedWhileItsReaderLooksAtTheClockIsNotTakenForDead() {
    Table table = table(1, 1 << 20);
    put(table, 1, value(AT_HOME, 1), time + 10);
    clock =
        () -> {
          clock = () -> time;
          put(table, 1, value(AT_HOME, 1), time + 100);
          return time += 50;
        };
    assertHoldsAll(table);
  }

  /** The holder may wake at any time and write its slot, so nobody else may until it lets go. */
  @Test
  void aHomeThatIsHeldForEverStopsNobodyAndIsLeftAlone() {
    Table table = table(1, 1 << 20);
    Level first = table.heads.level(0);
    put(table, 1, value(AT_HOME, 1));
    put(table, 2, value(AT_HOME, 2));
    change(first, 0, head -> head | Heads.HELD);
    remove(table, 2);
    for (long step = 0; step < 10; step++) {
      put(table, step % 3, value(AT_HOME, step));
      assertThat(Heads.isAtHome(first.get(0))).isFalse();
      assertHoldsAll(table);
    }
    change(first, 0, head -> head & ~Heads.HELD);
    put(table, 1, value(AT_HOME, 1));
    assertThat(Heads.isAtHome(first.get(0))).isTrue();
    assertThat(table.room.fill()).isZero();
    assertHoldsAll(table);
  }

  /** A writer was killed after it wrote the twin of a counter, and before it let go. */
  @Test
  void aTwinCountsOnlyOnceItsWriterHasLetGo() {
    Table table = table(1, 1 << 20);
    Heads.Level first = table.heads.level(0);
    try (KeyView key = HASHER.view(1)) {
      for (long count = 1; count <= 4; count++) {
        assertThat(table.putWord(table.readForUpdate(key), Table.NEVER, count)).isTrue();
        assertThat(table.read(key).word(0)).isEqualTo(count);
      }
      Lookup entry = table.read(key);
      change(first, 0, head -> head | Heads.HELD);
      int next = entry.bucket.plan() ^ Homes.twinBit(entry.at);
      table.homes.writeTwin(entry.bucket.at, next, entry.at, entry.first, 99);
      assertThat(table.read(key).word(0)).isEqualTo(4);
      while (!table.putWord(table.readForUpdate(key), Table.NEVER, table.read(key).word(0) + 1)) {
        // It has waited for the holder.
      }
      assertThat(table.read(key).word(0)).isEqualTo(5);
      assertThat(Heads.isAtHome(first.get(0))).isFalse();
    }
  }

  /** Some splitters were killed just after they froze a head, two levels above the newest. */
  @Test
  void aFullTableWithFrozenAndHeldBucketsServesEveryKeyThatItHolds() {
    Table table = table(300, 40_000);
    for (long key = 0; key < 400; key++) {
      put(table, key, value(key % 40 == 0 ? OUTSIDE : AT_HOME, key));
    }
    addLevel(table);
    addLevel(table);
    for (long index = 0; index < 6; index++) {
      long marks = (index % 3 == 0 ? 0 : Heads.FROZEN) | (index % 3 == 1 ? 0 : Heads.HELD);
      change(table.heads.level(0), index, head -> head | marks);
    }
    assertHoldsAll(table);
    int refused = 0;
    for (long key = 400; refused < 100; key++) {
      try (KeyView view = HASHER.view(key)) {
        if (Heads.firstIndexOf(view.hash(), table.heads.level(0).count()) >= 6) {
          put(table, key, value(AT_HOME, key));
        }
      } catch (SketchFullException full) {
        refused++;
      }
    }
    Map.copyOf(expected).forEach((key, value) -> put(table, key, value(value.length, ~key)));
    assertHoldsAll(table);
    Map.copyOf(expected).keySet().forEach(key -> remove(table, key));
    assertHoldsAll(table);
    assertThat(table.room.fill()).isZero();
  }

  /** If keys this long had slots, the last would lie past the end of the table. */
  @Test
  void aPlanInATableWithoutHomesIsReportedAsDamage() {
    Table table = table(TableShape.ofEven(1, 1024, 0, true), 1 << 20);
    change(table.heads.level(0), 0, head -> 1 << (Homes.SLOTS - 1));
    assertThatThrownBy(() -> new Walk(table, 0).verify(item -> {}))
        .isInstanceOf(SketchDamagedException.class);
  }

  /** Whatever it then answers, it must not hang, nor fail in any other way. */
  @Test
  void aDamagedWordIsReportedOrDoesNoHarm() {
    SplittableRandom random = new SplittableRandom(1);
    int reported = 0;
    for (int round = 0; round < Effort.of(500, 10_000); round++) {
      Table table = table(60, 1 << 20);
      for (long key = 0; key < 40; key++) {
        if (key == 30 && round % 2 == 0) {
          addLevel(table);
        }
        put(table, key, value(key % 8 == 0 ? OUTSIDE : AT_HOME, key), time + key);
      }
      table.room.grower.settle();
      long at;
      do {
        at = random.nextLong(HeaderBytes.BYTES + Long.BYTES, table.root.size()) & -Long.BYTES;
      } while (table.root.getPlain(at) == 0);
      long flip = round % 3 == 0 ? random.nextLong() : 1L << random.nextInt(Long.SIZE);
      table.root.putPlain(at, table.root.getPlain(at) ^ flip);
      try {
        new Walk(table, 0).forEach(Item::value);
        for (long key = 0; key < 60; key++) {
          put(table, key, value(key % 7 == 0 ? OUTSIDE : AT_HOME, key));
          remove(table, key - 5);
        }
        new Walk(table, 0).verify(item -> {});
      } catch (SketchDamagedException damaged) {
        reported++;
      } catch (SketchFullException full) {
        // The damage has made free space look taken or reserved, and a new key is refused.
      }
    }
    assertThat(reported).isGreaterThan(50);
  }
}
