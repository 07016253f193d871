package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commits on file systems that fill up. */
class CommitSpaceTest {
  @TempDir Path directory;

  @Test
  @Tag("slow")
  void aFullFileSystemKeepsTheLastGoodCommit() throws IOException {
    Path live = Files.createDirectory(directory.resolve("live"));
    Path saved = Files.createDirectory(directory.resolve("saved"));
    String mounts =
        "mount -t tmpfs -o size=6m none %s; mount -t tmpfs -o size=3m none %s"
            .formatted(live, saved);
    assertThat(Root.run(Root.afterMounting(mounts), Filler.class, live, saved))
        .contains("No space left")
        .endsWith("done");
  }

  /** Commits a sketch of 1 MiB while first the disk, and then the memory, has no room for it. */
  static final class Filler {
    private Filler() {}

    public static void main(String[] args) throws IOException {
      Path live = Path.of(args[0], "store");
      Path saved = Path.of(args[1], "store");
      try (SketchStore store = SketchStore.resume(live, saved)) {
        CountMinSketch counts = store.openOrCreate("n", CountMinSketch.specOfSize(1 << 17, 1));
        counts.add(7);
        store.commit(new byte[] {1}).join();

        Path ballast = Files.write(saved.resolveSibling("ballast"), new byte[3 << 19]);
        counts.add(7);
        assertThatThrownBy(store.commit(new byte[] {2})::join).hasMessageContaining("No space");
        for (int attempt = 0; attempt < 10; attempt++) { // The memory has room for only five.
          assertThatThrownBy(() -> store.commit(new byte[] {2}))
              .hasMessageContaining("cannot save");
        }
        try (SketchStore onDisk = SketchStore.openReadOnly(saved)) {
          assertThat(onDisk.position()).containsExactly(1);
        }
        Files.delete(ballast);
        assertThat(store.commit(new byte[] {2})).isCompleted();

        Files.write(live.resolveSibling("ballast"), new byte[9 << 19]);
        counts.add(7);
        assertThatThrownBy(() -> store.commit(new byte[] {3})).hasMessageContaining("No space");
        assertThat(store.position()).containsExactly(2);
        Files.delete(live.resolveSibling("ballast"));
      }
      Directories.delete(live);
      try (SketchStore store = SketchStore.resume(live, saved)) {
        assertThat(store.position()).containsExactly(2);
        assertThat(store.open("n", CountMinSketch.class).estimate(7)).isEqualTo(2);
      }
      System.out.println("done");
    }
  }
}
