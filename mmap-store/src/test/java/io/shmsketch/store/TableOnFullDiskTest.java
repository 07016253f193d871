package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Health;
import io.shmsketch.SketchFullException;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table on a file system that really fills up. */
class TableOnFullDiskTest {
  @ParameterizedTest
  @ValueSource(strings = {"counters", "values"})
  void onlyNewKeysAreRefusedUntilThereIsSpaceAgain(String kind, @TempDir Path directory)
      throws IOException {
    String mount = "mount -t tmpfs -o size=2m none " + directory;
    assertThat(Root.run(Root.afterMounting(mount), Child.class, kind, directory)).endsWith("done");
  }

  static final class Child {
    private static final int FLOOD = 5000;

    public static void main(String[] args) throws IOException, InterruptedException {
      Path directory = Path.of(args[1]);
      Files.write(directory.resolve("filler"), new byte[1 << 20]);
      SketchStore store = SketchStore.open(directory);
      if (args[0].equals("counters")) {
        CounterMap map = store.openOrCreate("table", CounterMap.spec(1000));
        check(directory, map, key -> map.addAndGet(key, 1), key -> map.remove(key) == 2);
      } else {
        ExactMap map = store.openOrCreate("table", ExactMap.spec(1000));
        LongConsumer put = key -> map.put(key, new byte[key % 500 == 0 ? 60_000 : 50]);
        check(directory, map, put, key -> map.remove(key));
      }
      System.out.println("done");
    }

    private static void check(
        Path directory, ExactTable table, LongConsumer put, LongPredicate remove)
        throws IOException, InterruptedException {
      long held = 0;
      while (takes(put, held)) {
        held++;
      }
      long size = held;
      for (long key = -1; key >= -FLOOD; key--) {
        size += takes(put, key) ? 1 : 0;
      }
      assertThat(size).isLessThan(held + FLOOD).isEqualTo(table.size());
      assertThatThrownBy(() -> flood(put)).hasMessageContaining("no space left");
      try (SketchStore reader = SketchStore.openReadOnly(directory)) {
        for (Health health :
            new Health[] {table.health(), reader.open("table", table.getClass()).health()}) {
          assertThat(health.status()).isEqualTo(Health.Status.WARNING);
          assertThat(health.advice()).contains("no space left");
        }
      }
      for (long key = 0; key < held; key++) {
        put.accept(key);
        assertThat(key % 50 != 1 || remove.test(key)).isTrue();
      }
      table.verify();

      Files.delete(directory.resolve("filler"));
      Thread.sleep(200); // After a failure, a table rests for half as long.
      for (long key = held; key < held + held / 4; key++) {
        put.accept(key);
      }
      assertThat(table.health()).isEqualTo(Health.OK);
      table.verify();
    }

    private static void flood(LongConsumer put) {
      for (long key = 1L << 40; key != 0; key++) {
        put.accept(key);
      }
    }

    private static boolean takes(LongConsumer put, long key) {
      try {
        put.accept(key);
        return true;
      } catch (SketchFullException full) {
        return false;
      }
    }
  }
}
