package io.shmsketch.internal.txn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.memory.Memory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Freezes an engine at the worst moments for a writer, which are just after it has checked. */
class FreezeTest {
  private static final int WORDS = 100;

  private final Memory memory = Memory.allocate(EngineLayout.bytes(WORDS));
  private final Engine engine = new Engine(memory, new EngineLayout(0, WORDS), this::check);
  private int checksBeforeFreeze;
  private boolean claimed;

  private void check() {
    if (claimed) {
      throw new SketchRetiredException();
    }
    if (--checksBeforeFreeze == 0) {
      claimed = true;
      engine.freeze();
    }
  }

  private static long mark(Transaction transaction, int address) {
    transaction.set(address, 1);
    return 0;
  }

  private long read(int address) {
    return engine.read((tx, unused, a, b) -> tx.get(address), "", 0, 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void anUpdateThatTheFreezeOvertakesChangesNothing(int checks) {
    checksBeforeFreeze = checks;
    assertThatThrownBy(() -> engine.update((tx, unused, a, b) -> mark(tx, 0), "", 0, 0))
        .isInstanceOf(SketchRetiredException.class);
    assertThat(read(0)).isZero();
  }

  @Test
  void aBatchSaysExactlyHowFarItGot() {
    checksBeforeFreeze = 6; // in the third commit, of ten items each
    Engine.Progress progress = new Engine.Progress();
    int maxWrites = EngineLayout.MAX_WRITES - 9;
    assertThatThrownBy(() -> engine.batch(progress, WORDS, maxWrites, FreezeTest::mark))
        .isInstanceOf(SketchRetiredException.class);
    assertThat(progress.applied()).isEqualTo(20);
    assertThat(read(19)).isOne();
    assertThat(read(20)).isZero();
  }
}
