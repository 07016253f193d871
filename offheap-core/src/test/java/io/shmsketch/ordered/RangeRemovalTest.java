package io.shmsketch.ordered;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.internal.kernel.sortedset.RangeRemoval;
import io.shmsketch.internal.kernel.sortedset.Scores;
import io.shmsketch.internal.kernel.sortedset.SetUpdates;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Removes ranges that need several commits, with a remover that dies between any two of them. */
class RangeRemovalTest {
  private static final int MEMBERS = 1500;

  /** Returns a set in which the member "m" + (10000 + i) has rank i and the score i / ties. */
  private static SkipListSet filled(int ties) {
    SkipListSet set = SkipListSet.spec(MEMBERS, 8).allocateDirect();
    IntStream.range(0, MEMBERS).forEach(i -> set.put(member(i), Math.floorDiv(i, ties)));
    return set;
  }

  private static String member(int i) {
    return "m" + (10_000 + i);
  }

  private static SkipList listOf(SkipListSet set, Runnable beforeUpdate) {
    return new SkipList(
        SketchCopies.memoryOf(set),
        Header.BYTES,
        NodeLayout.of(MEMBERS, 8, 0),
        HashFunction.XXH3_64.hasher(0),
        beforeUpdate);
  }

  /** Runs an update that dies before a commit once the set has changed so many times. */
  private static void dieAfter(int commits, SkipListSet set, Consumer<SetUpdates> update) {
    // Each of the two calls to the engine checks once as it starts, and once for each commit.
    AtomicInteger checks = new AtomicInteger(commits + 2);
    Runnable die =
        () -> {
          if (checks.getAndDecrement() == 0) {
            throw new CancellationException();
          }
        };
    assertThatThrownBy(() -> update.accept(new SetUpdates(listOf(set, die))))
        .isInstanceOf(CancellationException.class);
  }

  private static boolean isPending(SkipListSet set) {
    SkipList list = listOf(set, () -> {});
    return list.engine()
            .read((tx, on, a, b) -> new RangeRemoval(on).isPending(tx) ? 1 : 0, list, 0, 0)
        != 0;
  }

  private static List<Object> answers(SkipListSet set) {
    List<Object> answers = new ArrayList<>(List.of(set.size()));
    ScoredMember end = new ScoredMember();
    answers.add(set.first(end) ? end.toString() : "");
    answers.add(set.last(end) ? end.toString() : "");
    Cursor cursor = set.cursor();
    answers.add(SetModel.drain(cursor.byScore(0, MEMBERS)));
    answers.add(SetModel.drain(cursor.byScoreDescending(0, MEMBERS)));
    for (int i = 0; i < MEMBERS; i++) {
      answers.add(
          List.of(
              set.score(member(i)),
              set.rank(member(i)),
              set.reverseRank(member(i)),
              set.count(i / 2.0, i),
              SetModel.drain(cursor.byRank(i, i + 2L)),
              SetModel.drain(cursor.byRankDescending(i, i + 2L))));
    }
    return answers;
  }

  @ParameterizedTest
  @CsvSource({"1, 200, 1300", "70, 0, 1205", "70, 305, 1500", "1, 0, 1500", "9999, 100, 1400"})
  void everyQuerySeesTheWholeRemovalAfterItsFirstCommit(int ties, int from, int to)
      throws IOException {
    SkipListSet expected = filled(ties);
    IntStream.range(from, to).forEach(i -> expected.remove(member(i)));
    List<Object> answers = answers(expected);
    for (int commits = 1; commits <= 2; commits++) {
      SkipListSet set = filled(ties);
      dieAfter(commits, set, updates -> updates.removeByRank(from, to));
      assertThat(answers(set)).isEqualTo(answers);
      assertThat(Sketch.fromBytes(set.toByteArray(), SkipListSet.class).size())
          .isEqualTo(expected.size());
      set.verify();
      assertThat(isPending(set)).isTrue();

      // The next update frees the space, and what it puts into the range stays.
      assertThat(set.put(member(from), Math.floorDiv(from, ties))).isTrue();
      assertThat(isPending(set)).isFalse();
      assertThat(set.remove(member(from))).isTrue();
      assertThat(answers(set)).isEqualTo(answers);
      set.verify();
    }
  }

  @Test
  void aWriterThatDoesNotKnowThePendingRangeCannotMoveOtherMembersIntoIt() throws IOException {
    SkipListSet set = filled(1);
    dieAfter(1, set, updates -> updates.removeByScore(Scores.encode(100), Scores.encode(1400)));
    SkipList unaware = listOf(set, () -> {}); // as in release 1
    for (long key = 0; key < 50; key++) {
      try (KeyView member = unaware.hasher().view(key)) {
        unaware
            .engine()
            .update((tx, on, a, b) -> on.insert(tx, member, Scores.encode(-1)), unaware, 0, 0);
      }
    }
    assertThat(set.remove("nobody")).isFalse();
    assertThat(set.size()).isEqualTo(250);
    assertThat(set.count(100, 1400)).isZero();
    set.verify();
  }

  @Test
  void readersAndWritersNeverSeePartOfARemoval() {
    for (int round = 0; round < 30; round++) {
      SkipListSet set = filled(7);
      AtomicBoolean done = new AtomicBoolean();
      Race.run(
          3,
          thread -> {
            while (thread == 1 && !done.get()) {
              assertThat(set.size()).isIn((long) MEMBERS, 200L);
            }
            for (int i = 0; thread == 2 && !done.get(); i++) { // It stays among the lowest.
              set.put(member(0), i % 3);
              assertThat(set.reverseRank(member(99))).isIn(MEMBERS - 100L, 100L);
            }
            if (thread == 0) {
              try {
                assertThat(set.removeByRank(100, MEMBERS - 100)).isEqualTo(MEMBERS - 200);
              } finally {
                done.set(true);
              }
            }
          });
    }
  }
}
