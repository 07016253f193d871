package io.shmsketch.internal.kernel.summary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.KeyType;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a killed or overtaken writer leaves behind, laid out word by word. */
class CommitsTest {
  private static final int PLACE = SummaryShape.FIRST_PLACE;

  private final SummaryShape shape = new SummaryShape(2, 8);
  private final Memory memory = Memory.allocate(shape.bytes());
  private final KeyHasher hasher = HashFunction.XXH3_64.hasher(0, KeyType.UNDECLARED, 8);
  private final Places places = new Places(memory, 0, shape);
  private final SummaryReader reader = new SummaryReader(memory, 0, shape, hasher);
  private final SpaceSaving writer = new SpaceSaving(memory, 0, shape, this::check);
  private boolean freezeAfterCheck;
  private boolean retired;

  private void check() {
    if (retired) {
      throw new SketchRetiredException();
    }
    if (freezeAfterCheck) {
      retired = true;
      writer.freeze();
    }
  }

  private void add(long key, long weight) {
    try (KeyView view = hasher.view(key)) {
      writer.add(view, weight, weight);
    }
  }

  private long estimate(long key) {
    try (KeyView view = hasher.view(key)) {
      return reader.estimate(view);
    }
  }

  private void leave(int state) {
    memory.putVolatile(SummaryShape.COMMIT, 99L << 32 | PLACE << 4 | state);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void anIncrementIsFinishedExactlyOnce(int wordsWritten) {
    add(7, 4);
    leave(14); // The new total and count are both odd.
    memory.putVolatile(SummaryShape.TOTAL, wordsWritten > 0 ? 5 : 4);
    memory.putVolatile(places.countOffset(PLACE), wordsWritten > 1 ? 5 : 4);
    reader.verify();
    add(8, 10);
    assertThat(estimate(7)).isEqualTo(5);
    assertThat(reader.total()).isEqualTo(15);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void anInsertThatIsNotYetInItsBucketIsFinished(int weight) {
    add(7, weight);
    leave(weight == 1 ? 15 : 3);
    memory.putVolatile(places.bucketOf(PLACE), 0);
    reader.verify();
    assertThat(estimate(7)).isZero();
    add(7, 1);
    assertThat(estimate(7)).isEqualTo(reader.total()).isEqualTo(weight + 1);
  }

  @Test
  void aCancelledReservationEvictsItsKeyAndFreesItsPlace() {
    for (long key = 0; key < 4; key++) {
      add(key, 1);
    }
    writer.raiseFloor(1);
    leave(1);
    writer.freeze();
    assertThat(places.linkTo(PLACE, places.bucketOf(PLACE))).isZero();
    reader.verify();
    add(9, 5);
    assertThat(estimate(9)).isEqualTo(6);
    assertThat(estimate(0)).isOne();
  }

  @ParameterizedTest
  @ValueSource(longs = {7, 8})
  void anAddThatAFreezeOvertakesChangesNothing(long key) {
    add(7, 1);
    freezeAfterCheck = true;
    assertThatThrownBy(() -> add(key, 1)).isInstanceOf(SketchRetiredException.class);
    assertThat(estimate(7) + estimate(8)).isEqualTo(reader.total()).isOne();
  }
}
