package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Creating, replacing, deleting, snapshotting, restoring and closing, under races and signals. */
class FileRaceTest {
  private static final SketchSpec<CountMinSketch> SPEC = CountMinSketch.specOfSize(1 << 18, 2);
  private static final SketchSpec<CountMinSketch> SMALL = CountMinSketch.specOfSize(16, 2);
  private static final int PROGRESS = 0;
  private static final int STOPS = Effort.of(25, 60);

  @TempDir Path directory;

  private final SplittableRandom random = new SplittableRandom(1);
  private final List<ChildJvm> children = new ArrayList<>();

  @AfterEach
  void endChildren() {
    children.forEach(ChildJvm::close);
  }

  private List<ChildJvm> startTogether(int count, String role) throws IOException {
    List<ChildJvm> started = new ArrayList<>();
    while (started.size() < count) {
      started.add(ChildJvm.start(Child.class, role, directory));
    }
    children.addAll(started);
    for (ChildJvm child : started) {
      child.expect("ready");
    }
    for (ChildJvm child : started) {
      child.go();
    }
    return started;
  }

  private void awaitProgress(ChildJvm child) throws IOException {
    SharedLongs shared = new SharedLongs(directory.resolve("shared"));
    for (long before = shared.get(PROGRESS);
        shared.get(PROGRESS) < before + 2;
        LockSupport.parkNanos(100_000)) {
      child.requireAlive();
    }
    LockSupport.parkNanos(random.nextInt(3_000_000));
  }

  @Test
  @Tag("slow")
  void eightCreatorsSomeKilledLeaveOneWholeFileEach() throws IOException {
    List<ChildJvm> creators = startTogether(8, "create");
    for (ChildJvm victim : creators.subList(0, 3)) {
      awaitProgress(victim);
      victim.kill();
    }
    creators.subList(3, 8).forEach(ChildJvm::finish);
    try (SketchStore store = SketchStore.open(directory.resolve("store"))) {
      assertThat(Directories.names(directory.resolve("store"))).hasSize(Child.NAMES);
      for (String name : store.list()) {
        assertThat(store.open(name, CountMinSketch.class).total()).isBetween(5L, 8L);
      }
    }
  }

  @Test
  void aKilledOrStoppedReplacerStrandsNoFollower() throws IOException {
    Path live = directory.resolve("store");
    try (SketchStore store = SketchStore.open(live);
        SketchStore readOnly = SketchStore.openReadOnly(live)) {
      store.openOrCreate("x", SMALL);
      Supplier<CountMinSketch> follower = readOnly.follow("x", CountMinSketch.class);
      for (int life = 0; life < Effort.of(1, 3); life++) {
        ChildJvm replacer = startTogether(1, "replace").get(0);
        for (int stop = 0; stop <= STOPS; stop++) {
          awaitProgress(replacer);
          replacer.stop();
          if (stop == STOPS) {
            replacer.kill();
          }
          CountMinSketch seen = store.openOrCreate("x", SMALL);
          seen.add("mine");
          assertThat(follower.get().estimate("mine")).isPositive();
          if (stop < STOPS) {
            replacer.resume();
            awaitProgress(replacer); // whatever it then did to the name, it retired this file first
            awaitProgress(replacer);
            assertThat(seen.isLive()).isFalse();
          }
        }
      }
    }
    SketchStore.open(live).close();
    assertThat(Directories.names(live)).containsExactly("x.sketch");
  }

  @Test
  void aKillDuringASnapshotLeavesAWholeOne() throws IOException {
    long total = 0;
    for (int life = 0; life < Effort.of(2, 6); life++) {
      ChildJvm writer = startTogether(1, "snapshot").get(0);
      awaitProgress(writer);
      writer.kill();
      try (SketchStore snapshots = SketchStore.openReadOnly(directory.resolve("snapshots"))) {
        CountMinSketch snapshot = snapshots.open("x", CountMinSketch.class);
        snapshot.verify();
        assertThat(snapshot.total()).isGreaterThan(total);
        total = snapshot.total();
      }
    }
  }

  @Test
  void processesThatStartTogetherRestoreOneFile() throws IOException {
    try (SketchStore store = Child.withSnapshots(directory)) {
      store.openOrCreate("x", SPEC).add(1, 100);
      store.checkpoint();
    }
    Directories.delete(directory.resolve("store"));
    startTogether(3, "restore").forEach(ChildJvm::finish);
    try (SketchStore store = Child.withSnapshots(directory)) {
      assertThat(store.open("x", CountMinSketch.class).total()).isEqualTo(103);
    }
  }

  @Test
  void closingUnderRunningThreadsThrowsAndDoesNotCrash() throws IOException {
    try (ChildJvm child = ChildJvm.start(List.of(), Child.class, "close", directory)) {
      child.expect("ready");
      child.go();
      assertThat(child.finish()).isEqualTo("every thread was told");
    }
  }

  static final class Child {
    static final int NAMES = 30;

    static SketchStore withSnapshots(Path directory) throws IOException {
      return SketchStore.openWithSnapshots(
          directory.resolve("store"), directory.resolve("snapshots"));
    }

    public static void main(String[] args) throws IOException {
      Path directory = Path.of(args[1]);
      SharedLongs shared = new SharedLongs(directory.resolve("shared"));
      SMALL.allocateDirect().add(0);
      System.out.println("ready");
      ChildJvm.awaitGo();
      ChildJvm.exitWithParent();
      boolean snapshots = args[0].equals("snapshot") || args[0].equals("restore");
      SketchStore store =
          snapshots ? withSnapshots(directory) : SketchStore.open(directory.resolve("store"));
      for (int round = 0; ; round++, shared.getAndAdd(PROGRESS, 1)) {
        switch (args[0]) {
          case "create" -> {
            if (round == NAMES) {
              return;
            }
            store.openOrCreate("s" + round, SPEC).add(1);
          }
          case "replace" -> {
            if (round % 2 == 0) {
              store.delete("x");
            }
            store.replace("x", SMALL, sketch -> sketch.add(1));
          }
          case "snapshot" -> {
            store.openOrCreate("x", SPEC).add(1);
            store.checkpoint();
          }
          case "restore" -> {
            store.openOrCreate("x", SPEC).add(1);
            return;
          }
          default -> {
            closeUnderThreads(directory);
            return;
          }
        }
      }
    }

    private static void closeUnderThreads(Path directory) throws IOException {
      for (int round = 0; round < Effort.of(6, 25); round++) {
        SketchStore store = SketchStore.open(directory);
        BloomFilter filter =
            store.openOrCreate("b", BloomFilter.spec(1_000_000, 0.01)).allowingOverfill();
        SkipListSet set = store.openOrCreate("s", SkipListSet.spec(100));
        Race.run(
            4,
            thread -> {
              if (thread == 0) {
                Thread.sleep(20);
                store.close();
                System.gc();
                return;
              }
              try {
                for (long key = 0; ; key++) {
                  switch (thread) {
                    case 1 -> filter.add(key);
                    case 2 -> filter.mightContain(key);
                    default -> set.increment(key % 100, 1);
                  }
                }
              } catch (IllegalStateException told) {
                assertThat(told).hasMessageContaining("closed");
              }
            });
      }
      System.out.println("every thread was told");
    }
  }
}
