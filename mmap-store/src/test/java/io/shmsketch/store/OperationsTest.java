package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Resetting, restoring and moving a sketch that processes are using. */
class OperationsTest {
  private static final SketchSpec<BloomFilter> SPEC = BloomFilter.spec(1000, 0.001).withSeed(3);

  @TempDir Path directory;

  @Test
  void aResetKeepsTheSpecAndTheSnapshotsGoOn() throws IOException {
    try (SketchStore store =
        SketchStore.openWithSnapshots(directory.resolve("live"), directory.resolve("saved"))) {
      store.openOrCreate("x", SPEC).add("a");
      Follower<BloomFilter> follower = store.follow("x", BloomFilter.class);
      store.checkpoint();
      store.reset("x");
      assertThat(follower.test("a", BloomFilter::add)).isTrue();
      assertThat(follower.get().spec()).isEqualTo(SPEC);
      store.checkpoint();
      assertThatThrownBy(() -> store.reset("absent")).isInstanceOf(NoSuchFileException.class);
    }
  }

  @Test
  void aRestoreKeepsTheFileThatItDisplaces() throws IOException {
    try (SketchStore store =
        SketchStore.openWithSnapshots(directory.resolve("live"), directory.resolve("saved"))) {
      store.openOrCreate("x", SPEC).add("saved");
      Follower<BloomFilter> follower = store.follow("x", BloomFilter.class);
      assertThatThrownBy(() -> store.restore("x")).hasMessageContaining("no automatic snapshot");
      store.checkpoint();
      follower.get().add("later");

      Path displaced = store.restore("x").orElseThrow();
      assertThat(Stream.of("saved", "later").map(follower.get()::mightContain))
          .containsExactly(true, false);
      assertThat(follower.get().snapshotTime()).isPresent();
      try (BloomFilter kept = SketchFile.at(displaced).open(BloomFilter.class)) {
        assertThat(kept.mightContain("later")).isTrue();
      }
      store.checkpoint();
      assertThat(store.list()).containsExactly("x");
    }
  }

  @Test
  void aMoveTakesTheSnapshotAlongAndDeletesTheSketchInItsWay() throws IOException {
    try (SketchStore store =
        SketchStore.openWithSnapshots(directory.resolve("live"), directory.resolve("saved"))) {
      BloomFilter moved = store.openOrCreate("x", SPEC);
      BloomFilter displaced = store.openOrCreate("y", SPEC);
      moved.add("saved");
      store.checkpoint();
      SketchFile from = SketchFile.at(store.pathOf("x"));
      SketchFile to = SketchFile.at(store.pathOf("y"));
      from.moveTo(to);
      to.moveTo(to);
      assertThatThrownBy(() -> from.moveTo(to)).isInstanceOf(NoSuchFileException.class);

      assertThat(store.list()).containsExactly("y");
      assertThat(displaced.isLive()).isFalse();
      assertThat(moved.add("later")).isTrue();
      store.restore("y");
      assertThat(store.open("y", BloomFilter.class).mightContain("saved")).isTrue();
      store.checkpoint();
    }
  }

  @Test
  void aWholeStoreIsSnapshottedEvenIfOneFileIsDamaged() throws IOException {
    try (SketchStore store = SketchStore.open(directory.resolve("live"))) {
      store.openOrCreate("b", SPEC).add("key");
      Files.writeString(store.pathOf("a"), "not a sketch");
      assertThatThrownBy(() -> store.snapshotAll(directory.resolve("out")))
          .hasMessageStartingWith("cannot snapshot a");
    }
    try (SketchStore out = SketchStore.openReadOnly(directory.resolve("out"))) {
      assertThat(out.open("b", BloomFilter.class).mightContain("key")).isTrue();
    }
  }
}
