package io.shmsketch.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.agrona.concurrent.CachedEpochClock;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Resuming and committing in one process. The crash tests do the same with kills. */
class CommitTest {
  private static final SketchSpec<CounterMap> COUNTS = CounterMap.spec(100);

  private Path root;
  private Path live;
  private Path saved;

  @BeforeEach
  void makeDirectory() throws IOException {
    root = Directories.createInMemory();
    live = root.resolve("live");
    saved = root.resolve("var/saved");
  }

  @AfterEach
  void removeDirectory() throws IOException {
    Directories.delete(root);
  }

  private SketchStore resume() throws IOException {
    return SketchStore.resume(live, saved);
  }

  /** Counts a record, and commits the count as the position. */
  private static CompletableFuture<Void> countAndCommit(SketchStore store) throws IOException {
    long count = store.openOrCreate("n", COUNTS).addAndGet("k", 1);
    return store.commit(Long.toString(count).getBytes(UTF_8));
  }

  private void commitOnce() throws IOException {
    try (SketchStore store = resume()) {
      countAndCommit(store).join();
    }
  }

  private void assertResumesAt(long count) throws IOException {
    try (SketchStore store = resume()) {
      assertThat(store.position()).asString(UTF_8).isEqualTo(Long.toString(count));
      assertThat(store.open("n", CounterMap.class).get("k")).isEqualTo(count);
    }
  }

  private static List<Path> commitsIn(Path directory) throws IOException {
    return Directories.names(directory).stream()
        .filter(name -> name.startsWith("commit-"))
        .map(directory::resolve)
        .toList();
  }

  private static void flipLastByte(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length - 1] ^= 1;
    Files.write(file, bytes);
  }

  /** Makes every save fail until the result is deleted, even for root. */
  private Path breakDisk() throws IOException {
    return Files.createDirectories(saved.resolve(".commit.tmp/in/the-way"));
  }

  @Test
  void whatHappenedAfterTheCommitIsUndone() throws IOException {
    try (SketchStore store = resume()) {
      assertThat(store.position()).isEmpty();
      store.openOrCreate("before-any-commit", COUNTS);
    }
    try (SketchStore store = resume()) {
      assertThat(store.list()).isEmpty();
      for (String name : List.of("deleted", "replaced", "resized", "gone")) {
        store.openOrCreate(name, COUNTS).addAndGet(name, 5);
      }
      store.delete("gone");
      countAndCommit(store).join();
      store.open("n", CounterMap.class).addAndGet("k", 10);
      store.delete("deleted");
      store.replace("replaced", ExactSet.spec(10), empty -> {});
      store.resize("resized", 5000);
      store.openOrCreate("created", COUNTS);
    }
    for (int attempt = 0; attempt < 2; attempt++) {
      assertResumesAt(1);
      try (SketchStore store = resume()) {
        assertThat(store.list()).containsExactly("deleted", "n", "replaced", "resized");
        for (String name : List.of("deleted", "replaced", "resized")) {
          assertThat(store.openOrCreate(name, COUNTS).get(name)).isEqualTo(5);
        }
      }
      Directories.delete(live);
    }
  }

  @Test
  void afterACleanCloseNoFileIsCopied() throws IOException {
    try (SketchStore store = resume()) {
      for (SketchType<?> type : SketchType.all()) {
        store.openOrCreate(type.name(), TypeDescriptor.exampleOf(type, 100));
      }
      CounterMap grown = store.openOrCreate("grown", COUNTS.singleWriter());
      for (long key = 0; key < 5000; key++) {
        grown.addAndGet(key, 1);
      }
      var unused = countAndCommit(store);
    }
    List<Object> files = fileKeys();
    for (int attempt = 0; attempt < 2; attempt++) {
      try (SketchStore store = resume()) {
        for (String name : store.list()) {
          store.open(name, Sketch.class);
        }
        assertThat(store.open("grown", CounterMap.class).size()).isEqualTo(5000);
      }
      assertThat(fileKeys()).isEqualTo(files);
    }
  }

  private List<Object> fileKeys() throws IOException {
    List<Object> keys = new ArrayList<>();
    for (String name : Directories.names(live)) {
      keys.add(name + Files.getAttribute(live.resolve(name), "fileKey"));
    }
    return keys;
  }

  @Test
  void aReaderFollowsAResumeAndSeesThePosition() throws IOException {
    commitOnce();
    try (SketchStore reader = SketchStore.openReadOnly(live)) {
      Follower<CounterMap> counts = reader.follow("n", CounterMap.class);
      try (SketchStore store = resume()) {
        countAndCommit(store).join();
        store.open("n", CounterMap.class).addAndGet("k", 10);
      }
      assertThat(counts.get().get("k")).isEqualTo(12);
      assertResumesAt(2);
      assertThat(counts.get().get("k")).isEqualTo(2);
      Commit last = reader.lastCommit().orElseThrow();
      assertThat(last.position()).asString(UTF_8).isEqualTo("2");
      assertThat(last.durableTime()).isEqualTo(last.time());
    }
  }

  @Test
  void everyOtherWriterIsRefused() throws IOException {
    SketchFile file = SketchFile.at(live.resolve("n.sketch"));
    try (SketchStore early = SketchStore.open(live)) {
      commitOnce();
      SketchFile inCommit = SketchFile.at(commitsIn(saved).get(0).resolve("n.sketch"));
      List<ThrowingCallable> writers =
          List.of(
              () -> SketchStore.open(live),
              () -> SketchStore.openWithSnapshots(live, root.resolve("snapshots")),
              () -> early.openOrCreate("other", COUNTS),
              () -> file.open(Sketch.class),
              () -> file.replace(COUNTS, empty -> {}),
              () -> file.resize(1000),
              file::reset,
              file::delete,
              inCommit::reset);
      writers.forEach(writer -> assertThatThrownBy(writer).hasMessageContaining("read-only"));
    }
    try (SketchStore owner = resume()) {
      assertThatThrownBy(this::resume).hasMessageContaining("has not closed");
      assertThatThrownBy(() -> SketchStore.resume(root.resolve("other"), saved))
          .hasMessageContaining("has not closed");
      assertThatThrownBy(() -> SketchStore.resume(live, root.resolve("other")))
          .hasMessageContaining("commits are in");
      assertThatThrownBy(owner::checkpoint).hasMessageContaining("commit");
      assertThatThrownBy(() -> owner.commit(new byte[(1 << 20) + 1]))
          .isInstanceOf(IllegalArgumentException.class);
    }
    assertResumesAt(1);
  }

  @Test
  void sketchesThatNoCommitAccountsForAreNeverDiscarded() throws IOException {
    Path plain = root.resolve("plain");
    try (SketchStore store = SketchStore.open(plain)) {
      store.openOrCreate("n", COUNTS).addAndGet("k", 7);
      assertThatThrownBy(() -> store.commit(new byte[0])).hasMessageContaining("resume");
      assertThat(store.lastCommit()).isEmpty();
      assertThatThrownBy(() -> SketchStore.resume(plain, saved)).hasMessageContaining("never");
      assertThatThrownBy(() -> SketchStore.resume(live, plain)).hasMessageContaining("snapshots");
      assertThat(store.open("n", CounterMap.class).get("k")).isEqualTo(7);
    }
    try (SketchStore store = resume()) {
      store.restore("n", plain.resolve("n.sketch"));
      countAndCommit(store).join();
    }
    Path unmounted = Files.move(saved, root.resolve("elsewhere"));
    assertThatThrownBy(this::resume).hasMessageContaining("holds no commit");
    Directories.delete(saved);
    Files.move(unmounted, saved);
    assertResumesAt(8);
  }

  @Test
  void aFileThatWasRemovedByHandIsNotCommittedAsGone() throws IOException {
    commitOnce();
    try (SketchStore store = resume()) {
      Files.delete(live.resolve("n.sketch"));
      assertThatThrownBy(() -> store.commit(new byte[1])).hasMessageContaining("removed");
      assertThatThrownBy(() -> store.openOrCreate("n", COUNTS)).hasMessageContaining("removed");
      Directories.delete(live);
      assertThatThrownBy(() -> store.commit(new byte[1])).isInstanceOf(FileSystemException.class);
    }
    assertResumesAt(1);
  }

  @Test
  void aSlowDiskKeepsOneCommitWaiting() throws IOException {
    CompletableFuture<Void> diskIsBack = new CompletableFuture<>();
    List<CompletableFuture<Void>> pending = new ArrayList<>();
    long count;
    try (SketchStore store = resume()) {
      try {
        holdUpTheSaver(store, diskIsBack);
        for (int i = 0; i < 20; i++) {
          pending.add(countAndCommit(store));
        }
        assertThat(pending).noneMatch(CompletableFuture::isDone);
        assertThat(commitsIn(live.resolve(".staged"))).hasSize(1);
        count = store.open("n", CounterMap.class).get("k");
        assertThat(store.lastCommit().orElseThrow().position()).isEqualTo(store.position());
      } finally {
        diskIsBack.complete(null);
      }
    }
    assertThat(pending).allMatch(future -> future.isDone() && !future.isCompletedExceptionally());
    assertThat(commitsIn(live.resolve(".staged"))).isEmpty();
    assertThat(commitsIn(saved)).hasSize(1);
    Directories.delete(live);
    assertResumesAt(count);
  }

  /** A future's actions run on the thread that saves, unless it is already complete. */
  private static void holdUpTheSaver(SketchStore store, CompletableFuture<Void> until)
      throws IOException {
    Thread caller = Thread.currentThread();
    CompletableFuture<Boolean> held;
    do {
      CompletableFuture<Boolean> result = new CompletableFuture<>();
      var unused =
          countAndCommit(store)
              .thenRun(
                  () -> {
                    result.complete(!Thread.currentThread().equals(caller));
                    if (result.join()) {
                      until.join();
                    }
                  });
      held = result;
    } while (!held.join());
  }

  @Test
  void aFailingDiskIsReportedByTheFutureTheNextCommitAndTheClose() throws IOException {
    commitOnce();
    SketchStore store = resume();
    Path obstacle = breakDisk();
    assertThatThrownBy(countAndCommit(store)::join).hasCauseInstanceOf(IOException.class);
    assertThatThrownBy(() -> countAndCommit(store)).hasMessageContaining("cannot save");
    assertThatThrownBy(store::close).isInstanceOf(UncheckedIOException.class);
    Files.delete(obstacle);
    assertResumesAt(3); // from memory, and the close of that resume saves it
    Directories.delete(live);
    assertResumesAt(3);
  }

  private void leaveSecondCommitStaged() throws IOException {
    commitOnce();
    SketchStore store = resume();
    Path obstacle = breakDisk();
    var unused = countAndCommit(store);
    assertThatThrownBy(store::close).isInstanceOf(UncheckedIOException.class);
    Files.delete(obstacle);
  }

  @Test
  void aTornStagedCommitGivesWayToTheOneOnTheDisk() throws IOException {
    leaveSecondCommitStaged();
    flipLastByte(commitsIn(live.resolve(".staged")).get(0).resolve("n.sketch"));
    Files.writeString(live.resolve("n.sketch"), "what a power loss left");
    assertResumesAt(1);
  }

  @Test
  void aCommitLeftStagedDoesNotOutrankALaterOwners() throws IOException {
    leaveSecondCommitStaged();
    try (SketchStore other = SketchStore.resume(root.resolve("other"), saved)) {
      other.open("n", CounterMap.class).addAndGet("k", 40);
      countAndCommit(other).join();
    }
    assertResumesAt(42);
  }

  @Test
  void aDamagedCommitIsAnErrorThatChangesNoSketch() throws IOException {
    try (SketchStore store = resume()) {
      countAndCommit(store).join();
      store.open("n", CounterMap.class).addAndGet("k", 10);
      store.openOrCreate("later", COUNTS);
    }
    List<Object> before = fileKeys();
    try (Stream<Path> files = Files.list(commitsIn(saved).get(0))) {
      for (Path file : files.toList()) {
        flipLastByte(file);
        assertThatThrownBy(this::resume).isInstanceOf(SketchFormatException.class);
        assertThat(fileKeys()).isEqualTo(before);
        flipLastByte(file);
      }
    }
    assertResumesAt(1);
  }

  @Test
  void expiryReplaysToTheSameAnswers() throws IOException {
    List<List<Boolean>> runs = new ArrayList<>();
    for (int run = 0; run < 2; run++) {
      try (SketchStore store = resume()) {
        CachedEpochClock time = new CachedEpochClock();
        SketchSpec<WindowedBloomFilter> spec =
            WindowedBloomFilter.spec(1000, 0.01, Duration.ofSeconds(30), 10).onEventTime();
        WindowedBloomFilter seen = store.openOrCreate("seen", spec).withClock(time);
        List<Boolean> answers = new ArrayList<>();
        for (int record = store.position().length; record < 200; record++) {
          time.update(record * 1000L);
          answers.add(seen.add(new SplittableRandom(record).nextLong(40)));
          if (record == 99) {
            store.commit(new byte[100]).join();
            answers.clear();
          }
        }
        runs.add(answers);
      }
    }
    assertThat(runs.get(1)).isEqualTo(runs.get(0)).hasSize(100).contains(true, false);
  }

  /** Its bytes would be a mix of moments, whose links lead nowhere. */
  @Test
  @Tag("slow")
  void aSketchThatIsUpdatedDuringACommitIsStillWhole() throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    try (SketchStore store = resume()) {
      SkipListSet set = store.openOrCreate("set", SkipListSet.spec(100_000));
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(
              () -> {
                for (SplittableRandom random = new SplittableRandom(1); !done.get(); ) {
                  set.put(random.nextLong(100_000), random.nextDouble());
                }
              });
      try {
        for (int i = 0; i < 10; i++) {
          store.commit(new byte[0]).join();
          try (Sketch copy =
              SketchFile.at(commitsIn(saved).get(0).resolve("set.sketch"))
                  .openReadOnly(Sketch.class)) {
            copy.verify();
          }
        }
      } finally {
        done.set(true);
        writer.join();
      }
    }
  }

  @Test
  void anInterruptedCallerStillCommits() throws IOException {
    Thread.currentThread().interrupt();
    try (SketchStore store = resume()) {
      var unused = countAndCommit(store);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    Directories.delete(live);
    assertResumesAt(1);
  }
}
