package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Housekeeper;
import io.shmsketch.store.internal.mapping.Uninterruptible;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stores on a small file system, and in programs that never collect garbage by themselves. */
class ScarceResourcesTest {
  private static final int MB = 1 << 20;
  private static final SketchSpec<CountMinSketch> EIGHT_MB = CountMinSketch.specOfSize(MB, 1);
  private static final SketchSpec<CountMinSketch> TINY = CountMinSketch.specOfSize(16, 1);

  private static final boolean HAS_ARENAS = Runtime.version().feature() >= 22;

  @TempDir Path directory;

  private String withMegabytes(int megabytes, String role) throws IOException {
    Path small = Files.createDirectory(directory.resolve("small"));
    String mount = "mount -t tmpfs -o size=%dm,nr_inodes=90 none %s".formatted(megabytes, small);
    return Root.run(
        Root.afterMounting(mount), Child.class, role, small, directory.resolve("roomy"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"create", "restore", "grow"})
  @Tag("slow")
  void sixteenRacersNeedRoomForOneCopy(String role) throws IOException {
    assertThat(withMegabytes(14, role)).isEqualTo("done");
  }

  @Test
  void replacingForEverNeedsRoomForThreeCopies() throws IOException {
    String output = withMegabytes(26, "replace");
    assertThat(output.contains("forcing a garbage collection")).isEqualTo(!HAS_ARENAS);
    assertThat(output)
        .doesNotContain("no space left")
        .contains(HAS_ARENAS ? "0 collections\ndone" : "done");
  }

  @Test
  void aProgramCanForbidEvenTheLastResort() throws IOException {
    String output = withMegabytes(26, "forbid");
    assertThat(output.contains("no space left")).isEqualTo(!HAS_ARENAS);
    assertThat(output).contains("0 collections\ndone"); // The log's warning may come last.
  }

  @Test
  void whileThereIsRoomReplacingForcesNoCollection() throws IOException {
    assertThat(withMegabytes(1000, "reset")).isEqualTo("0 collections\ndone");
  }

  @Test
  void aStoppedResizerThatHasTakenTheLastSpaceBlocksNoWriter() throws IOException {
    assertThat(withMegabytes(8, "stopped")).isEqualTo("done");
  }

  @Test
  void aDeleteWorksWhenTheSnapshotDiskIsFull() throws IOException {
    assertThat(withMegabytes(1, "delete")).endsWith("done");
  }

  @Test
  void aCompactionThatDoesNotFitChangesNothing() throws IOException {
    assertThat(withMegabytes(2, "compact")).isEqualTo("done");
  }

  @Test
  @Tag("slow")
  void aStoppedCreatorDelaysOthersOnlyBriefly() throws IOException {
    Files.createFile(directory.resolve(".x.sketch.shm-create"));
    SketchFile.at(directory.resolve("x.sketch")).openOrCreate(TINY).close();
    assertThat(Directories.names(directory)).containsExactly("x.sketch");
  }

  @Test
  @Tag("slow")
  void closedFilesDoNotPileUpAsMappings() throws IOException {
    assumeTrue(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).equals(List.of("65530")));
    try (ChildJvm child =
        ChildJvm.start(
            List.of("-Xmn2g", "-Xmx3g", "-XX:TieredStopAtLevel=1"),
            Child.class,
            "reopen",
            directory,
            directory)) {
      assertThat(
              Integer.parseInt(
                  child
                      .finish()
                      .lines()
                      .filter(line -> line.matches("\\d+"))
                      .findAny()
                      .orElseThrow()))
          .isLessThan(HAS_ARENAS ? 1100 : 17_000);
    }
  }

  @Test
  @Tag("slow")
  void watchingAQuietStoreMakesNoGarbage() throws IOException {
    try (ChildJvm child = ChildJvm.start(Child.class, "idle", directory, directory)) {
      assertThat(child.finish()).isEqualTo("done");
    }
  }

  @Test
  @Tag("large")
  @Timeout(900)
  void fiftyThousandSketchesAreSavedAndTheLimitOfMappingsIsRefused() throws IOException {
    assumeTrue(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).equals(List.of("65530")));
    Path inMemory = Directories.createInMemory();
    try (SketchStore store =
        SketchStore.openWithSnapshots(inMemory.resolve("live"), inMemory.resolve("saved"))) {
      for (int i = 0; i < 50_000; i++) {
        store.openOrCreate("s" + i, TINY).add(i);
      }
      store.checkpoint();
      assertThat(Directories.names(inMemory.resolve("saved"))).hasSize(50_000);
      assertThatThrownBy(
              () -> {
                for (int i = 0; i < 20_000; i++) {
                  store.openOrCreate("more" + i, TINY);
                }
              })
          .hasMessageContaining("vm.max_map_count");
    } finally {
      Directories.delete(inMemory);
    }
  }

  static final class Child {
    public static void main(String[] args) throws IOException {
      Path small = Path.of(args[1]);
      Path roomy = Path.of(args[2]);
      switch (args[0]) {
        case "create" -> race(small, roomy, 16);
        case "restore" -> {
          try (SketchStore store = SketchStore.openWithSnapshots(roomy.resolve("earlier"), roomy)) {
            store.openOrCreate("x", EIGHT_MB).add(1, 100);
            store.checkpoint();
          }
          race(small, roomy, 116);
        }
        case "grow" ->
            Race.run(
                16,
                thread -> {
                  SketchFile file = SketchFile.at(small.resolve("x"));
                  assertThat(
                          file.openOrCreate(GrowingBloomFilter.spec(900_000, 0.01)).prepareGrowth())
                      .isTrue();
                });
        case "replace" -> replace(small, 6);
        case "reset" -> replace(small, 20);
        case "forbid" -> {
          System.setProperty("shmsketch.mayCollect", "false");
          replace(small, 6);
        }
        case "stopped" -> writeBesideStoppedResizer(small);
        case "delete" -> deleteWhenFull(small, roomy);
        case "compact" -> compactWhenShort(small);
        case "idle" -> idle(small);
        default -> reopen(small);
      }
      System.out.println("done");
    }

    private static void race(Path live, Path snapshots, long total) throws IOException {
      Race.run(
          16,
          thread ->
              SketchStore.openWithSnapshots(live, snapshots).openOrCreate("x", EIGHT_MB).add(1));
      assertThat(SketchStore.open(live).open("x", CountMinSketch.class).total()).isEqualTo(total);
    }

    private static void replace(Path live, int rounds) throws IOException {
      SketchStore store = SketchStore.open(live);
      store.openOrCreate("x", EIGHT_MB);
      Follower<CountMinSketch> follower = store.follow("x", CountMinSketch.class);
      WeakReference<Object> canary = new WeakReference<>(new Object());
      try {
        for (int round = 0; round < rounds; round++) {
          store.replace("x", EIGHT_MB, sketch -> sketch.add(1));
          assertThat(follower.get().total()).isOne();
        }
      } catch (IOException full) {
        System.out.println(full.getMessage());
      }
      System.out.println(canary.get() == null ? "collected" : "0 collections");
    }

    /** This is what such a process leaves: its draft, and a freeze whose pulse has stopped. */
    private static void writeBesideStoppedResizer(Path live) throws IOException {
      SkipListSet set = SketchStore.open(live).openOrCreate("x", SkipListSet.spec(10_000));
      StatusWords.set(SketchCopies.memoryOf(set), StatusWords.CLAIM, Claims.newFreeze());
      assertThatThrownBy(() -> Files.write(live.resolve("draft"), new byte[8 * MB]))
          .hasMessageContaining("No space");
      assertThat(set.put(1, 1)).isTrue();
    }

    private static void compactWhenShort(Path live) throws IOException {
      SketchStore store = SketchStore.open(live);
      ExactSet set = store.openOrCreate("x", ExactSet.spec(100));
      long keys = 0;
      while (set.sizeInBytes() < 3 * MB / 2) {
        set.add(keys++);
      }
      set.flush();
      // The copy starts small, so it runs out of space while the table is frozen.
      assertThatThrownBy(() -> store.compact("x"))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("no space");
      assertThatThrownBy(() -> store.snapshot("x", live.resolve("copy")))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("no space");
      assertThat(set.removeAll(LongStream.range(1, keys).toArray())).isEqualTo(keys - 1);
      store.compact("x");
      assertThat(set.size()).isOne();
      assertThat(set.sizeInBytes()).isLessThan(MB / 4);
    }

    private static void deleteWhenFull(Path snapshots, Path live) throws IOException {
      SketchStore store = SketchStore.openWithSnapshots(live, snapshots);
      store.openOrCreate("saved", TINY);
      store.checkpoint();
      store.openOrCreate("unsaved", TINY);
      assertThatThrownBy(() -> Files.write(snapshots.resolve("filler"), new byte[2 * MB]))
          .hasMessageContaining("No space");
      assertThatThrownBy(
              () -> {
                for (int i = 0; i < 100; i++) { // Then there is no room for a directory either.
                  Files.createFile(snapshots.resolve("empty" + i));
                }
              })
          .hasMessageContaining("No space");
      assertThat(List.of(store.delete("unsaved"), store.delete("saved"))).containsOnly(true);
      assertThat(store.list()).isEmpty();
    }

    /** Ends once the background thread has gone two ticks without allocating. */
    @SuppressWarnings("deprecation") // Java 17 has no threadId.
    private static void idle(Path live) throws IOException {
      try (SketchStore store = SketchStore.open(live)) {
        store.openOrCreate("x", TINY);
        long id =
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("shmsketch-housekeeper"))
                .findAny()
                .orElseThrow()
                .getId();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = -1;
        for (int attempt = 0; before != threads.getThreadAllocatedBytes(id); attempt++) {
          assertThat(attempt).isLessThan(10);
          before = threads.getThreadAllocatedBytes(id);
          Uninterruptible.sleep(2 * Housekeeper.TICK_MILLIS + 50);
        }
      }
    }

    private static void reopen(Path live) throws IOException {
      for (int round = 0; round < 20_000; round++) {
        SketchFile.at(live.resolve("x")).openOrCreate(TINY).close();
      }
      System.out.println(
          Files.readAllLines(Path.of("/proc/self/maps")).stream()
              .filter(line -> line.contains(live.toString()))
              .count());
    }
  }
}
