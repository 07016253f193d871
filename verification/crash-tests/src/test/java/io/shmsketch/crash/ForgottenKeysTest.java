package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchFullException;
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

  @TempDir Path directory;

  private static SketchMap<? extends FrequencySketch> open(
      Path directory, String type, SharedLongs shared) throws IOException {
    Duration second = Duration.ofSeconds(1);
    SketchSpec<? extends FrequencySketch> inner =
        type.equals("count-min")
            ? WindowedCountMinSketch.spec(0.9, 0.01, second, 2)
            : WindowedHeavyHitters.spec(0.5, second, 2, 8);
    var spec = SketchMap.spec(inner, 16).onEventTime();
    return SketchFile.at(directory.resolve("map"))
        .openOrCreate(spec.withSizeLimit(spec.sizeInBytes()))
        .withClock(() -> shared.get(TIME));
  }

  @ParameterizedTest
  @ValueSource(strings = {"count-min", "heavy-hitters"})
  void theNextKeysHoldOnlyTheirOwnCounts(String type) throws IOException {
    SharedLongs shared = new SharedLongs(directory.resolve("shared"));
    try (SketchMap<? extends FrequencySketch> map = open(directory, type, shared)) {
      for (int life = 0; life < Effort.of(1, 8); life++) {
        shared.getAndAdd(TIME, LIFE_MILLIS);
        try (ChildJvm writer = ChildJvm.start(List.of("-Xint"), Writer.class, directory, type)) {
          for (int round = 0; round < Effort.of(25, 60); round++) {
            shared.getAndAdd(TIME, LIFE_MILLIS);
            awaitSteps(writer, shared);
            writer.stop();
            long[] keys = takeOver(map, shared);
            writer.resume();
            awaitSteps(writer, shared);
            assertThat(totals(map, keys)).containsOnly(1000L);
          }
          writer.kill();
        }
        assertThat(totals(map, takeOver(map, shared))).containsOnly(1000L);
        map.verify();
      }
    }
  }

  /** Lets every key expire, and fills the map with new keys, which it returns. */
  private static long[] takeOver(SketchMap<? extends FrequencySketch> map, SharedLongs shared) {
    long first = shared.getAndAdd(TIME, LIFE_MILLIS) + LIFE_MILLIS;
    for (long key = first; ; key++) {
      try {
        map.getOrCreate(key).add(-1, 1000);
      } catch (SketchFullException full) {
        return LongStream.range(first, key).toArray();
      }
    }
  }

  private static long[] totals(SketchMap<? extends FrequencySketch> map, long[] keys) {
    return LongStream.of(keys).map(key -> Objects.requireNonNull(map.get(key)).total()).toArray();
  }

  private static void awaitSteps(ChildJvm writer, SharedLongs shared) throws IOException {
    for (long steps = shared.get(STEPS); shared.get(STEPS) < steps + 2 * WRITERS_KEYS; ) {
      writer.requireAlive();
      LockSupport.parkNanos(50_000);
    }
  }

  static final class Writer {
    public static void main(String[] args) throws IOException {
      ChildJvm.exitWithParent();
      SharedLongs shared = new SharedLongs(Path.of(args[0], "shared"));
      // The clock is read in the middle of a call, so a slow one makes many stops land there.
      SketchMap<? extends FrequencySketch> map =
          open(Path.of(args[0]), args[1], shared)
              .withClock(
                  () -> {
                    for (int spin = 0; spin < 300; spin++) {
                      Thread.onSpinWait();
                    }
                    return shared.get(TIME);
                  });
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
        try {
          FrequencySketch counts = step % 2 == 0 ? kept.get(key) : map.getOrCreate(key);
          counts.add(key);
          if (counts.estimate(key) == 0 && shared.get(TIME) == time) {
            throw new AssertionError("an update was lost");
          }
        } catch (SketchFullException takenOver) {
          // There is room again once the other keys have expired.
        }
        shared.getAndAdd(STEPS, 1);
      }
    }
  }
}
