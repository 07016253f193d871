package io.shmsketch.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cardinality.HyperLogLog;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HandleCacheTest {
  private static final int KEYS = 5000;

  private final SketchMap<HyperLogLog> map =
      SketchMap.spec(HyperLogLog.spec(4), KEYS).allocateDirect();

  @Test
  void everyHandleIsKeptAsTheCacheGrows() {
    HyperLogLog[] first =
        IntStream.range(0, KEYS).mapToObj(map::getOrCreate).toArray(HyperLogLog[]::new);
    for (int key = 0; key < KEYS; key++) {
      assertThat(map.get(key)).isSameAs(first[key]);
    }
  }

  @Test
  void aKeyThatComesBackOftenHasOnlyItsLatestHandle() {
    HyperLogLog other = map.getOrCreate("other");
    for (int turn = 0; turn < 100; turn++) {
      map.remove("key");
      assertThat(map.getOrCreate("key")).isSameAs(map.get("key"));
    }
    assertThat(map.get("other")).isSameAs(other);
  }

  @Test
  void racingThreadsNeverGetAnotherKeysHandle() {
    IntStream.range(0, 4 * KEYS).parallel().forEach(i -> map.getOrCreate(i % KEYS).add(i % KEYS));
    map.forEach((key, sketch) -> assertThat(sketch.estimate()).isOne());
    assertThat(map.size()).isEqualTo(KEYS);
  }
}
