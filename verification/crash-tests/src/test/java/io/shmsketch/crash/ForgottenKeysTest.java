package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A writer creates, updates and removes keys, and is stopped or killed at any instruction. Its keys
 * are then forgotten, and others take their space. It must never touch those, nor lose an update.
 */
class ForgottenKeysTest {
  private static final int TIME = 0;
  private static final int STEPS = 1;
  private static final long LIFE_MILLIS = 1500;
  private static final int WRITERS_KEYS = 3;
  private static final int OWN_KEYS = 12;

  @TempDir Path directory;

  private static SketchMap<? extends FrequencySketch> open(
      Path directory, String type, SharedLongs shared) throws IOException {
    Duration second = Duration.ofSeconds(1);
    SketchSpec<? extends FrequencySketch> inner =
        type.equals("count-min")
            ? WindowedCountMinSketch.spec(0.9, 0.01, second, 2)
            : WindowedHeavyHitters.spec(0.5, second, 2, 8);
    return SketchFile.at(directory.resolve("map"))
        .openOrCreate(SketchMap.spec(inner, 2).onEventTime())
        .withClock(() -> shared.get(TIME));
  }

  @ParameterizedTest
  @ValueSource(strings = {"count-min", "heavy-hitters"})
  void theNextKeysHoldOnlyTheirOwnCounts(String type) throws IOException {
    SharedLongs shared = new SharedLongs(directory.resolve("shared"));
    try (SketchMap<? extends FrequencySketch> map = open(directory, type, shared)) {
      for (int life = 0; life < Effort.of(1, 8); life++) {
        try (ChildJvm writer = ChildJvm.start(List.of("-Xint"), Writer.class, directory, type)) {
          for (int round = 0; round < Effort.of(25, 60); round++) {
            awaitSteps(writer, shared);
            writer.stop();
            long first = takeOver(map, shared);
            writer.resume();
            awaitSteps(writer, shared);
            assertThat(totals(map, first)).containsOnly(1000L);
          }
          writer.kill();
        }
        assertThat(totals(map, takeOver(map, shared))).containsOnly(1000L);
        map.verify();
      }
    }
  }

  /** Lets every key expire, and gives their space to new keys. Returns the first of those. */
  private static long takeOver(SketchMap<? extends FrequencySketch> map, SharedLongs shared) {
    long first = shared.getAndAdd(TIME, LIFE_MILLIS) + LIFE_MILLIS;
    LongStream.range(first, first + OWN_KEYS).forEach(key -> map.getOrCreate(key).add(-1, 1000));
    return first;
  }

  private static long[] totals(SketchMap<? extends FrequencySketch> map, long first) {
    return LongStream.range(first, first + OWN_KEYS)
        .map(key -> Objects.requireNonNull(map.get(key)).total())
        .toArray();
  }

  private static void awaitSteps(ChildJvm writer, SharedLongs shared) throws IOException {
    for (long steps = shared.get(STEPS); shared.get(STEPS) < steps + 3; ) {
      writer.requireAlive();
      LockSupport.parkNanos(50_000);
    }
  }

  static final class Writer {
    public static void main(String[] args) throws IOException {
      ChildJvm.exitWithParent();
      SharedLongs shared = new SharedLongs(Path.of(args[0], "shared"));
      SketchMap<? extends FrequencySketch> map = open(Path.of(args[0]), args[1], shared);
      List<? extends FrequencySketch> kept =
          LongStream.range(0, WRITERS_KEYS).mapToObj(map::getOrCreate).toList();
      long removedAt = -1;
      for (long step = 0; map.isLive(); step++) {
        int key = (int) (step % WRITERS_KEYS);
        long time = shared.get(TIME);
        if (step % 5 == 0 && time != removedAt) { // A removed key's space waits for time to pass.
          map.remove(key);
          removedAt = time;
        }
        FrequencySketch counts = step % 2 == 0 ? kept.get(key) : map.getOrCreate(key);
        counts.add(key);

        if (counts.estimate(key) == 0 && shared.get(TIME) == time) {
          throw new AssertionError("an update was lost");
        }
        shared.getAndAdd(STEPS, 1);
      }
    }
  }
}
