package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.frequency.TopKeys;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A writer that wakes a whole window later must not evict the keys that others added since. */
class StoppedEvictorTest {
  private static final int TIME = 0;
  private static final int RUN = 1;
  private static final int ADDS = 2;
  private static final int IDLE = 3;
  private static final long LAP_MILLIS = 2000;
  private static final int SLOTS = 30;
  private static final long HEAVY = 1000;

  @TempDir Path directory;

  /** Returns a sketch with a single set of slots for each slice. */
  private static WindowedHeavyHitters open(Path directory, SharedLongs shared) throws IOException {
    return SketchFile.at(directory.resolve("top"))
        .openOrCreate(WindowedHeavyHitters.spec(0.5, Duration.ofSeconds(1), 1))
        .withClock(() -> shared.get(TIME));
  }

  private static void await(ChildJvm writer, BooleanSupplier condition) {
    for (; !condition.getAsBoolean(); LockSupport.parkNanos(50_000)) {
      writer.requireAlive();
    }
  }

  @Test
  void noLiveKeyIsLost() throws IOException {
    SharedLongs shared = new SharedLongs(directory.resolve("shared"));
    try (WindowedHeavyHitters sketch = open(directory, shared);
        ChildJvm writer = ChildJvm.start(List.of("-Xint"), Writer.class, directory)) {
      for (int checked = 0; checked < Effort.of(15, 40); ) {
        long adds = shared.get(ADDS);
        shared.set(RUN, 1);
        await(writer, () -> shared.get(ADDS) > adds);
        writer.stop();
        shared.set(RUN, 0);
        long idle = shared.get(IDLE);
        long time = shared.getAndAdd(TIME, LAP_MILLIS) + LAP_MILLIS;
        LongStream.range(0, SLOTS).forEach(key -> sketch.add(key, HEAVY));
        writer.resume();
        await(writer, () -> shared.get(IDLE) > idle);
        if (shared.get(TIME) == time) { // Otherwise the writer was about to begin another lap.
          TopKeys report = sketch.top(SLOTS);
          assertThat(report.entries())
              .hasSize(SLOTS)
              .allMatch(entry -> entry.lowerBound() == HEAVY);
          assertThat(report.total()).isBetween(SLOTS * HEAVY, SLOTS * HEAVY + 1);
          checked++;
        }
      }
    }
  }

  /** Begins a lap for each add, so that each has to replace what an earlier lap left. */
  static final class Writer {
    public static void main(String[] args) throws IOException {
      ChildJvm.exitWithParent();
      SharedLongs shared = new SharedLongs(Path.of(args[0], "shared"));
      WindowedHeavyHitters sketch = open(Path.of(args[0]), shared);
      while (sketch.isLive()) {
        if (shared.get(RUN) == 0) {
          shared.getAndAdd(IDLE, 1);
          LockSupport.parkNanos(50_000);
        } else {
          shared.getAndAdd(TIME, LAP_MILLIS);
          sketch.add(-1);
          shared.getAndAdd(ADDS, 1);
        }
      }
    }
  }
}
