package io.shmsketch.internal.skiplist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.EngineLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lists deep enough that blocks of every level split, even out and join. */
class SkipListTest {
  private static final int CAPACITY = 12_000;

  enum Order {
    ASCENDING,
    DESCENDING,
    SHUFFLED,
    /** Each member goes between the two halves of the others. */
    INWARD;

    List<Integer> members() {
      List<Integer> members = new ArrayList<>(IntStream.range(0, CAPACITY).boxed().toList());
      switch (this) {
        case ASCENDING -> {}
        case DESCENDING -> Collections.reverse(members);
        case SHUFFLED -> Collections.shuffle(members, new Random(1));
        case INWARD ->
            members.sort(Comparator.comparing(member -> Math.min(member, CAPACITY - member)));
      }
      return members;
    }
  }

  private final KeyView view = new KeyView();
  private final NodeLayout layout = new NodeLayout(CAPACITY, 8, 0);
  private final Memory memory = Memory.allocate(layout.bytes());
  private final SkipList list = new SkipList(memory, 0, layout, HashFunction.XXH3_64.hasher(0));

  /**
   * Runs of 40 members share a score, so ties span blocks. Their bytes sort as their numbers do.
   */
  private KeyView key(long member) {
    return view.setStored(ByteBuffer.allocate(8).putLong(member).array(), 8, list.hasher());
  }

  private void insert(int member) {
    list.engine()
        .update((tx, on, a, b) -> on.insert(tx, key(member), member / 40 - 100), list, 0, 0);
  }

  private void delete(int member) {
    list.engine()
        .update(
            (tx, on, a, b) -> {
              on.seek(tx, on.find(tx, key(member)), key(member));
              on.deleteNext(tx);
              return 0;
            },
            list,
            0,
            0);
  }

  private long rank(int member) {
    return list.engine()
        .read((tx, on, a, b) -> on.rank(tx, member / 40 - 100, key(member)), list, 0, 0);
  }

  private long topLevel() {
    return list.engine().read((tx, on, a, b) -> on.finger().topLevel(tx), list, 0, 0);
  }

  @ParameterizedTest
  @EnumSource(Order.class)
  void itFillsAndEmptiesInAnyOrder(Order filling) {
    for (Order emptying : Order.values()) {
      filling.members().forEach(this::insert);
      SkipListCheck.run(list);
      assertThat(topLevel()).isGreaterThanOrEqualTo(3);
      assertThat(IntStream.range(0, CAPACITY)).allMatch(member -> rank(member) == member);

      NavigableSet<Integer> left = new TreeSet<>(filling.members());
      for (int member : emptying.members()) {
        if (left.size() % 997 == 0) {
          SkipListCheck.run(list);
          assertThat(rank(member)).isEqualTo(left.headSet(member).size());
        }
        delete(member);
        left.remove(member);
      }
      SkipListCheck.run(list);
      assertThat(topLevel()).isZero();
    }
  }

  /** Ascending adds leave blocks of 8. Taking one from each leaves room to add more such blocks. */
  @Test
  void itHoldsItsCapacityWithEveryBlockAtItsEmptiest() {
    int size = 0;
    int thinned = 0;
    for (int member = 0; size < CAPACITY; member++, size++) {
      insert(member);
      if (member - thinned > 3 * Blocks.MAX_ENTRIES) {
        delete(thinned + 1);
        thinned += 8;
        size--;
      }
    }
    SkipListCheck.run(list);
    assertThat(list.engine().read((tx, on, a, b) -> on.blocks().inUse(tx, 0), list, 0, 0))
        .isCloseTo(layout.blockCount(0), withinPercentage(1));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 64, 1024})
  void theLargestUpdateOfTheLargestListFitsALog(int maxKeyBytes) {
    NodeLayout largest = new NodeLayout(NodeLayout.maxCapacity(maxKeyBytes, 2), maxKeyBytes, 2);
    assertThat(largest.words()).isGreaterThan(Integer.MAX_VALUE / 10 * 9);
    assertThat(largest.maxWrites()).isLessThan(EngineLayout.MAX_WRITES);
  }

  @Test
  void verifyingFindsAnyChangedKeyOrSpan() {
    IntStream.range(0, 300).forEach(this::insert);
    Engine.Operation<SkipList> entryOf =
        (tx, on, level, b) -> {
          on.finger().seekRank(tx, 200);
          return Finger.entry(tx, (int) level);
        };
    for (int level = 0; level <= topLevel(); level++) {
      long entry = list.engine().read(entryOf, list, level, 0);
      for (int word = 0; word < Blocks.entryWords(level); word++) {
        change(entry + word, 1);
        assertThatThrownBy(() -> SkipListCheck.run(list))
            .isInstanceOf(SketchDamagedException.class);
        change(entry + word, -1);
      }
    }
    SkipListCheck.run(list);
  }

  private void change(long address, int by) {
    list.engine()
        .update(
            (tx, on, a, b) -> {
              tx.add((int) address, by);
              return 0;
            },
            list,
            0,
            0);
  }
}
