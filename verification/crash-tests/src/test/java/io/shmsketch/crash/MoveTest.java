package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A sketch that is moved never has a twin under its old name, and never loses its snapshot. */
class MoveTest {
  private static final SketchSpec<BloomFilter> SPEC = BloomFilter.spec(1_000_000, 0.01);

  @TempDir Path directory;

  @BeforeEach
  void createAndSave() throws IOException {
    try (SketchStore store = open(directory)) {
      store.openOrCreate("0", SPEC).add("saved");
      store.checkpoint();
    }
  }

  @Test
  void aCheckpointThatIsUnderWayLeavesNothingUnderTheOldName() throws Exception {
    try (SketchStore store = open(directory)) {
      BloomFilter sketch = store.open("0", BloomFilter.class);
      for (int name = 0; name < 20; name++) {
        sketch.add(name);
        FutureTask<Boolean> checkpoint =
            new FutureTask<>(
                () -> {
                  store.checkpoint();
                  return true;
                });
        new Thread(checkpoint).start();
        Thread.sleep(name % 4);
        moveOn(store, name);
        checkpoint.get();
        assertThat(store.list()).containsExactly(Integer.toString(name + 1));
        try (BloomFilter saved =
            SketchFile.at(snapshotOf(name + 1)).openReadOnly(BloomFilter.class)) {
          assertThat(saved.mightContain(name)).as("an add from before the checkpoint").isTrue();
        }
      }
    }
    requireOneSketchAfterAReboot();
  }

  @ParameterizedTest
  @ValueSource(strings = {"move on", "delete the old name", "restore the old name", "checkpoint"})
  void whateverFollowsAKillBetweenTheTwoMovesFinishesThem(String next) throws IOException {
    try (SketchStore store = open(directory)) {
      Files.createSymbolicLink(snapshotOf(0).resolveSibling(".0.sketch.moving"), store.pathOf("1"));
      Files.move(store.pathOf("0"), store.pathOf("1"));
      switch (next) {
        case "move on" -> moveOn(store, 1);
        case "delete the old name" -> assertThat(store.delete("0")).isFalse();
        case "restore the old name" ->
            assertThatThrownBy(() -> store.restore("0")).isInstanceOf(NoSuchFileException.class);
        default -> store.checkpoint();
      }
    }
    assertThat(Directories.names(directory.resolve("saved")))
        .containsExactly(next.equals("move on") ? "2.sketch" : "1.sketch");
    requireOneSketchAfterAReboot();
  }

  @Test
  void aCheckpointOfAnotherStoreFirstFinishesAMoveIntoIt(@TempDir Path other) throws IOException {
    try (SketchStore from = open(directory);
        SketchStore to = open(other)) {
      Files.createSymbolicLink(snapshotOf(0).resolveSibling(".0.sketch.moving"), to.pathOf("1"));
      Files.createSymbolicLink(other.resolve("saved/.1.sketch.arriving"), from.pathOf("0"));
      Files.move(from.pathOf("0"), to.pathOf("1"));
      to.checkpoint();
      assertThat(Directories.names(directory.resolve("saved"))).isEmpty();
      assertThat(Directories.names(other.resolve("saved"))).containsExactly("1.sketch");
    }
  }

  @Test
  @Tag("slow")
  void aKillLeavesTheSketchUnderOneName() throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    for (int round = 0; round < 20; round++) {
      try (ChildJvm mover = ChildJvm.start(Mover.class, directory)) {
        mover.expect("moving");
        Thread.sleep(random.nextInt(30));
        mover.kill();
      }
      if (round % 4 == 0) {
        requireOneSketchAfterAReboot();
      }
      requireOneSketch();
    }
  }

  private void requireOneSketchAfterAReboot() throws IOException {
    Directories.delete(directory.resolve("live"));
    requireOneSketch();
  }

  private void requireOneSketch() throws IOException {
    try (SketchStore store = open(directory)) {
      List<String> names = store.list();
      assertThat(names).hasSize(1);
      assertThat(store.open(names.get(0), BloomFilter.class).mightContain("saved")).isTrue();
    }
  }

  private Path snapshotOf(int name) {
    return directory.resolve("saved").resolve(name + ".sketch");
  }

  private static SketchStore open(Path directory) throws IOException {
    return SketchStore.openWithSnapshots(directory.resolve("live"), directory.resolve("saved"));
  }

  private static void moveOn(SketchStore store, int name) throws IOException {
    SketchFile.at(store.pathOf(Integer.toString(name)))
        .moveTo(SketchFile.at(store.pathOf(Integer.toString(name + 1))));
  }

  static final class Mover {
    public static void main(String[] args) throws IOException {
      ChildJvm.exitWithParent();
      SketchStore store = open(Path.of(args[0]));
      int name = Integer.parseInt(store.list().get(0));
      moveOn(store, name++);
      System.out.println("moving");
      while (true) {
        moveOn(store, name++);
      }
    }
  }
}
