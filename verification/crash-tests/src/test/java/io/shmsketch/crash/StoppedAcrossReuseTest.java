package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.exact.CounterMap;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A writer is stopped in the middle of an update, and wakes when the blocks that it read have been
 * freed and reused many times. Its bucket then often names the very block that it expects, and it
 * must not undo what happened meanwhile.
 */
class StoppedAcrossReuseTest {
  private static final int STEPS = 0;
  private static final long WRITERS_KEY = 1;
  private static final long OWN_KEY = 2;

  @TempDir Path directory;

  /** The table has one bucket, so both keys are in every block. */
  private static CounterMap open(SketchStore store) throws IOException {
    return store.openOrCreate("counters", CounterMap.spec(1));
  }

  @Test
  void noUpdateIsUndone() throws IOException {
    SharedLongs shared = new SharedLongs(directory.resolve("shared"));
    try (SketchStore store = SketchStore.open(directory.resolve("store"));
        ChildJvm writer = ChildJvm.start(List.of("-Xint"), Writer.class, directory)) {
      CounterMap counters = open(store);
      long own = 0;
      for (int round = 0; round < Effort.of(100, 1000); round++) {
        long steps = shared.get(STEPS);
        await(writer, () -> shared.get(STEPS) > steps + 2);
        writer.stop();
        assertThat(counters.get(WRITERS_KEY) - shared.get(STEPS)).isBetween(0L, 1L);
        for (int update = 0; update < 10 + round % 3; update++) {
          assertThat(counters.addAndGet(OWN_KEY, 1)).isEqualTo(++own);
        }
        writer.resume();
      }
      counters.verify();
      assertThat(counters.sizeInBytes()).isEqualTo(counters.spec().sizeInBytes());
    }
  }

  private static void await(ChildJvm writer, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      writer.requireAlive();
      LockSupport.parkNanos(50_000);
    }
  }

  static final class Writer {
    public static void main(String[] args) throws IOException {
      ChildJvm.exitWithParent();
      SharedLongs shared = new SharedLongs(Path.of(args[0], "shared"));
      CounterMap counters = open(SketchStore.open(Path.of(args[0], "store")));
      while (counters.isLive()) {
        counters.addAndGet(WRITERS_KEY, 1);
        shared.getAndAdd(STEPS, 1);
      }
    }
  }
}
