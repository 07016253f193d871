package io.shmsketch.exact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.KeyBatch;
import io.shmsketch.StoppedUpdateException;
import org.junit.jupiter.api.Test;

class UpdateEachTest {
  private final ExactMap map = ExactMap.spec(1000).allocateDirect();
  private final KeyBatch keys = new KeyBatch();

  @Test
  void eachKeySeesTheUpdatesBeforeIt() {
    for (int i = 0; i < 200; i++) {
      keys.add("key-" + i % 50);
    }
    long[] seen = new long[keys.size()];
    int written =
        map.updateEach(
            keys,
            value -> {
              int i = value.indexInBatch();
              seen[i] = value.isPresent() ? value.getLong(0) : -1;
              if (i < 150) {
                value.putLong(0, i);
              }
            });

    assertThat(written).isEqualTo(150);
    assertThat(map.size()).isEqualTo(50);
    for (int i = 0; i < seen.length; i++) {
      assertThat(seen[i]).isEqualTo(Math.max(-1, i - 50));
    }
  }

  @Test
  void anUpdaterThatThrowsStopsTheBatchAtItsKey() {
    keys.add("a").add("b").add("c").add("d");
    RuntimeException refusal = new ArithmeticException();
    ExactMap.Updater refusesTheThird =
        value -> {
          int i = value.indexInBatch();
          value.putLong(0, i);
          if (i == 2) {
            throw refusal;
          }
        };

    assertThatThrownBy(() -> map.updateEach(keys, refusesTheThird))
        .hasCause(refusal)
        .isInstanceOfSatisfying(
            StoppedUpdateException.class, stopped -> assertThat(stopped.applied()).isEqualTo(2));
    assertThat(map.size()).isEqualTo(2);
    assertThat(map.contains("c")).isFalse();
  }
}
