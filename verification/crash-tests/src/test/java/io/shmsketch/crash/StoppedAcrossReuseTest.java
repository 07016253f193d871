package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactTable;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A writer is stopped in the middle of an update, and wakes when the slots or blocks that it read
 * have been reused many times. Its bucket then often names the very ones that it expects. It must
 * hold nobody up, and must not undo what happened meanwhile.
 */
class StoppedAcrossReuseTest {
  private static final int STEPS = 0;
  private static final long KEY = 1;

  @TempDir Path directory;

  /** Where a table keeps the count that both processes add to. */
  enum Place {
    AT_HOME,
    IN_A_BLOCK,
    OUTSIDE
  }

  /** A table of one bucket, and a way to add to its count that returns the sum. */
  private record Counter(ExactTable table, LongUnaryOperator add) {
    static Counter open(SketchStore store, Place place) throws IOException {
      if (place == Place.AT_HOME) {
        CounterMap counters = store.openOrCreate("table", CounterMap.spec(1));
        return new Counter(counters, amount -> counters.addAndGet(KEY, amount));
      }
      ExactMap map = store.openOrCreate("table", ExactMap.spec(1));
      map.putIfAbsent(KEY, new byte[place == Place.OUTSIDE ? 200 : Long.BYTES]);
      long[] sum = {0};
      return new Counter(
          map,
          amount -> {
            map.update(
                KEY,
                value -> {
                  sum[0] = value.getLong(0) + amount;
                  value.putLong(0, sum[0]);
                });
            return sum[0];
          });
    }
  }

  @ParameterizedTest
  @EnumSource
  void noUpdateIsUndone(Place place) throws IOException {
    SharedLongs shared = new SharedLongs(directory.resolve("shared"));
    try (SketchStore store = SketchStore.open(directory.resolve("store"));
        ChildJvm writer = ChildJvm.start(List.of("-Xint"), Writer.class, directory, place)) {
      Counter counter = Counter.open(store, place);
      long own = 0;
      for (int round = 0; round < Effort.of(50, 1000); round++) {
        long steps = shared.get(STEPS);
        await(writer, () -> shared.get(STEPS) > steps + 2);
        writer.stop();
        for (int update = 0; update < 10 + round % 3; update++) {
          own += 2;
          assertThat(counter.add.applyAsLong(2) - own - shared.get(STEPS)).isBetween(0L, 1L);
        }
        writer.resume();
      }
      counter.table.verify();
      assertThat(counter.table.sizeInBytes()).isEqualTo(counter.table.spec().sizeInBytes());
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
      SketchStore store = SketchStore.open(Path.of(args[0], "store"));
      Counter counter = Counter.open(store, Place.valueOf(args[1]));
      while (counter.table.isLive()) {
        var unused = counter.add.applyAsLong(1);
        shared.getAndAdd(STEPS, 1);
      }
    }
  }
}
