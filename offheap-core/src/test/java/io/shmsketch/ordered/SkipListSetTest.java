package io.shmsketch.ordered;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Health;
import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.SketchContract;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.type.Header;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SkipListSetTest extends SketchContract<SkipListSet> {
  @Override
  protected SketchSpec<SkipListSet> spec() {
    return SkipListSet.spec(1000, 24);
  }

  @Override
  protected void update(SkipListSet set, long key) {
    set.put(key, (double) (key * 37 % 101));
  }

  @Override
  protected void updateAll(SkipListSet set, long[] keys) {
    set.putAll(keys, Arrays.stream(keys).mapToDouble(key -> (double) (key * 37 % 101)).toArray());
  }

  @Override
  protected Object answer(SkipListSet set, long key) {
    return List.of(
        set.score(key),
        set.rank(key),
        SetModel.drain(set.cursor().byScore((double) key, key + 9.0)));
  }

  @Test
  void refusalsChangeNothing() {
    SkipListSet set = SkipListSet.spec(2, 4).allocateDirect();
    set.put("a", Double.POSITIVE_INFINITY);
    assertThatThrownBy(() -> set.put("b", Double.NaN)).hasMessageContaining("NaN");
    assertThatThrownBy(() -> set.increment("a", Double.NEGATIVE_INFINITY))
        .hasMessageContaining("NaN");
    assertThatThrownBy(() -> set.put("12345", 1)).hasMessageContaining("4 bytes");
    KeyBatch batch = new KeyBatch().add("b").add("c").add("d");
    assertThatThrownBy(() -> set.putAll(batch, new double[] {1, 2, Double.NaN}))
        .hasMessageContaining("NaN");
    assertThat(set.size()).isEqualTo(1);
    assertThatThrownBy(() -> set.putAll(batch, new double[] {-0.0, 2, 3}))
        .isInstanceOfSatisfying(
            SketchFullException.class, e -> assertThat(e.applied()).isEqualTo(1));
    assertThat(SetModel.drain(set.cursor().byRank(0, 9))).containsExactly("b=0.0", "a=Infinity");
  }

  @Test
  void cursorsAndPollsAllocateNothingAndSpaceIsReused() throws IOException {
    SkipListSet set = spec().allocateDirect();
    updateAll(set, LongStream.range(0, 1000).toArray());
    Cursor cursor = set.cursor();
    ScoredMember polled = new ScoredMember();
    AtomicLong next = new AtomicLong(1000);
    Runnable churn =
        () -> {
          for (cursor.byScoreDescending(0, 200); cursor.next(); ) {
            next.addAndGet(cursor.current().length());
          }
          for (int i = 0; i < 20; i++) {
            set.pollFirst(polled);
            update(set, next.incrementAndGet());
          }
        };
    assertThat(Allocations.of(churn)).isZero();
    assertThat(set.size()).isEqualTo(1000);
    set.verify();
  }

  @Test
  void conditionalMovesAndRangeRemovalsAllocateNothing() {
    SkipListSet set = spec().allocateDirect();
    ScoredMember polled = new ScoredMember();
    AtomicLong next = new AtomicLong();
    Runnable churn =
        () -> {
          for (int i = 0; i < 50; i++) {
            long key = next.incrementAndGet();
            set.put(key, (double) key, PutRule.IF_GREATER.and(PutRule.DROP_LOWEST));
          }
          set.pollFirstIfDue((double) next.get() - 2000, polled);
          if (next.get() % 1500 == 0) { // The set is full, and these take several commits each.
            set.removeByRank(100, 600);
            set.removeByScore(0, (double) next.get() - 5);
          }
        };
    assertThat(Allocations.of(churn)).isZero();
    assertThat(next.get()).isGreaterThanOrEqualTo(15_000);
  }

  @Test
  void aBatchFollowsARuleInOrder() {
    SkipListSet set = SkipListSet.spec(2, 4).allocateDirect();
    KeyBatch batch = new KeyBatch().add("a").add("b").add("a").add("c").add("d");
    PutRule best = PutRule.IF_GREATER.and(PutRule.DROP_LOWEST);
    assertThat(set.putAll(batch, new double[] {5, 2, 4, 1, 3}, best)).isEqualTo(3);
    assertThat(SetModel.drain(set.cursor().byRank(0, 9))).containsExactly("d=3.0", "a=5.0");
  }

  @Test
  void aFullSetIsHealthyOnlyIfItsPutsDropTheLowest() throws IOException {
    SkipListSet set = SkipListSet.spec(1, 8).allocateDirect();
    set.put(1, 1);
    assertThat(set.health().status()).isEqualTo(Health.Status.WARNING);
    set.put(2, 2, PutRule.DROP_LOWEST);
    assertThat(set.health()).isEqualTo(Health.OK);
    assertThat(Sketch.fromBytes(set.toByteArray(), SkipListSet.class).health())
        .isEqualTo(Health.OK);
  }

  @Test
  void badRulesAndRangesAreRefused() {
    SkipListSet set = spec().allocateDirect();
    set.put(1, 1);
    assertThatThrownBy(() -> PutRule.IF_GREATER.and(PutRule.DROP_LOWEST).and(PutRule.IF_LESS))
        .hasMessage("IF_GREATER and DROP_LOWEST cannot be combined with IF_LESS");
    assertThatThrownBy(() -> PutRule.IF_ABSENT.and(PutRule.IF_PRESENT))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> set.removeByRank(0, -1)).hasMessageContaining("to must be");
    assertThatThrownBy(() -> set.removeByScore(0, Double.NaN)).hasMessageContaining("NaN");
    assertThatThrownBy(() -> set.pollFirstIfDue(Double.NaN, new ScoredMember()))
        .hasMessageContaining("NaN");
    assertThat(set.removeByRank(1L << 32, Long.MAX_VALUE)).isZero();
    assertThat(set.removeByRank(0, Long.MAX_VALUE)).isEqualTo(1);
  }

  @Test
  void theLongestMembersFitACommit() throws IOException {
    SkipListSet set = SkipListSet.spec(300, 1024).allocateDirect();
    KeyBatch batch = new KeyBatch();
    IntStream.range(100, 400).forEach(i -> batch.add("x".repeat(1021) + i));
    assertThat(set.putAll(batch, new double[300])).isEqualTo(300);
    set.verify();
    assertThat(set.removeAll(batch)).isEqualTo(300);
  }

  @Test
  void tagsMayWrap() throws IOException {
    ByteBuffer buffer =
        ByteBuffer.allocateDirect((int) spec().sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    SkipListSet set = spec().format(buffer);
    SkipListSet reference = spec().allocateDirect();
    long key = 0;
    for (long sequence : new long[] {0, (1L << 31) - 50, (1L << 32) - 50, (1L << 33) + 7}) {
      buffer.putLong(Header.BYTES, sequence << 3);
      for (int i = 0; i < 200; i++, key++) {
        update(set, key);
        update(reference, key);
        assertThat(answer(set, key / 2)).isEqualTo(answer(reference, key / 2));
      }
    }
    set.verify();
  }

  @Test
  void readersAndCopiesFinishUnderSaturatedWriters() {
    SkipListSet set = spec().allocateDirect();
    updateAll(set, LongStream.range(0, 500).toArray());
    AtomicBoolean done = new AtomicBoolean();
    Race.run(
        6,
        thread -> {
          SplittableRandom random = new SplittableRandom(thread);
          while (thread > 0 && !done.get()) { // moves members 250 to 499 about
            if (thread == 1) {
              set.putAll(
                  random.longs(99, 250, 500).toArray(), random.doubles(99, 0, 100).toArray());
            } else {
              set.put(random.nextLong(250, 500), random.nextDouble(100));
            }
          }
          try {
            for (int round = 0; thread == 0 && round < Effort.of(25, 100); round++) {
              int still = 0;
              for (Cursor cursor = set.cursor().byScore(0, 101); cursor.next(); ) {
                still += cursor.current().memberAsLong() < 250 ? 1 : 0;
              }
              assertThat(still).isEqualTo(250);
              assertThat(set.count(0, 101)).isEqualTo(500);
              assertThat(Sketch.fromBytes(set.toByteArray(), SkipListSet.class).size())
                  .isEqualTo(500);
              set.verify();
            }
          } finally {
            done.set(true);
          }
        });
  }

  @Test
  void aBatchOfScoresAgreesWithSingleCalls() {
    SkipListSet set = SkipListSet.spec(200, 8).allocateDirect();
    long[] members = LongStream.range(0, 300).toArray();
    KeyBatch batch = new KeyBatch();
    for (long member : members) {
      batch.add(member);
      if (member % 3 != 0) {
        set.put(member, -0.5 * (double) member);
      }
    }
    double[] scores = new double[members.length];
    double[] scoresOfBatch = new double[members.length];
    set.scoreEach(members, scores);
    set.scoreEach(batch, scoresOfBatch);
    assertThat(scores)
        .isEqualTo(scoresOfBatch)
        .isEqualTo(LongStream.of(members).mapToDouble(set::score).toArray());
    assertThat(scores[3]).isNaN();
    assertThatThrownBy(() -> set.scoreEach(members, new double[1])).hasMessageContaining("scores");
  }
}
