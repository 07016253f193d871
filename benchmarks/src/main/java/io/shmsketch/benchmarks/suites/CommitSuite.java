package io.shmsketch.benchmarks.suites;

import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** How long a commit keeps its caller waiting, beside a plain copy of the same file on tmpfs. */
final class CommitSuite extends Suite {
  private static final String NAME = "Commit of an exact set of 256 MB";
  private static final long BYTES = 256L << 20;

  CommitSuite() {
    time(new Case(NAME, 1, false, () -> new Committing(filledStore())));
    time(new Case(NAME + ": plain copy", 1, false, () -> new Copying(filledStore().pathOf("set"))));
    goalAgainst("plain copy", NAME, 0.5);
  }

  private static SketchStore filledStore() throws IOException {
    // The scratch directory is measured at the end, when a commit may still be moving files.
    Path home = Directories.createInMemory();
    SketchStore store =
        Scratch.closeLater(SketchStore.resume(home.resolve("live"), home.resolve("saved")));
    Scratch.closeLater(() -> Directories.delete(home));
    long capacity = 1 << 20;
    capacity = capacity * BYTES / ExactSet.spec(capacity).sizeInBytes();
    ExactSet set = store.openOrCreate("set", ExactSet.spec(capacity));
    for (long key = 0; key < 1 << 20; key++) {
      set.add(key);
    }
    set.preTouch();
    return store;
  }

  private static final class Committing implements Trial {
    private final SketchStore store;
    private CompletableFuture<Void> durable = CompletableFuture.completedFuture(null);

    Committing(SketchStore store) {
      this.store = store;
    }

    @Override
    public void prepare() {
      durable.join();
    }

    @Override
    public long run() throws IOException {
      durable = store.commit(new byte[Long.BYTES]);
      return 0;
    }

    @Override
    public long bytesElsewhere() throws IOException {
      return Files.size(store.pathOf("set"));
    }

    @Override
    public String facts() throws IOException {
      return (Files.size(store.pathOf("set")) >> 20) + " MiB";
    }
  }

  private record Copying(Path file) implements Trial {
    @Override
    public void prepare() throws IOException {
      Files.deleteIfExists(Scratch.file("copy"));
    }

    @Override
    public long run() throws IOException {
      return Files.size(Files.copy(file, Scratch.file("copy")));
    }
  }
}
