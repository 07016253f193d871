package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A writer that wakes whole windows later must not wipe what others wrote since. */
class StoppedAcrossWindowsTest {
  private static final int TIME = 0;
  private static final int ADDS = 1;
  private static final long LAP_MILLIS = 1500;
  private static final SketchSpec<WindowedCountMinSketch> SPEC =
      WindowedCountMinSketch.spec(0.9, 0.001, Duration.ofSeconds(1), 2);

  @TempDir Path directory;

  private static WindowedCountMinSketch open(Path directory, SharedLongs shared)
      throws IOException {
    return SketchFile.at(directory.resolve("counts"))
        .openOrCreate(SPEC)
        .withClock(() -> shared.get(TIME));
  }

  @Test
  void noLiveCountIsLost() throws IOException {
    SharedLongs shared = new SharedLongs(directory.resolve("shared"));
    try (WindowedCountMinSketch counts = open(directory, shared);
        ChildJvm writer = ChildJvm.start(List.of("-Xint"), Writer.class, directory)) {
      for (int round = 0; round < Effort.of(60, 300); round++) {
        for (long adds = shared.get(ADDS);
            shared.get(ADDS) < adds + 3;
            LockSupport.parkNanos(50_000)) {
          writer.requireAlive();
        }
        assertThat(counts.estimate(1)).isGreaterThanOrEqualTo(round == 0 ? 0 : 1_000_000);
        writer.stop();
        shared.getAndAdd(TIME, LAP_MILLIS * (1 + round % 3));
        counts.add(1, 1_000_000);
        assertThat(counts.estimate(1)).isEqualTo(1_000_000);
        writer.resume();
      }
    }
  }

  static final class Writer {
    public static void main(String[] args) throws IOException {
      ChildJvm.exitWithParent();
      SharedLongs shared = new SharedLongs(Path.of(args[0], "shared"));
      WindowedCountMinSketch counts = open(Path.of(args[0]), shared);
      while (counts.isLive()) {
        counts.add(1);
        shared.getAndAdd(ADDS, 1);
      }
    }
  }
}
