package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.type.Header;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.AgentRunner;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SnapshotTest {
  private static final SketchSpec<BloomFilter> SPEC = BloomFilter.spec(1000, 0.001);

  @TempDir Path directory;

  private SketchStore open() throws IOException {
    return SketchStore.openWithSnapshots(directory.resolve("live"), directory.resolve("saved"));
  }

  private void reboot() throws IOException {
    Directories.delete(directory.resolve("live"));
  }

  private void checkpointWith(String key) throws IOException {
    try (SketchStore store = open()) {
      store.openOrCreate("x", SPEC).add(key);
      store.checkpoint();
    }
  }

  @ParameterizedTest
  @MethodSource("io.shmsketch.crash.Samples#specs")
  void aSnapshotUnderLoadHoldsAllThatCameBeforeIt(SketchSpec<?> spec) throws IOException {
    Path target = directory.resolve("copy.sketch");
    AtomicLong acknowledged = new AtomicLong();
    try (SketchStore store = SketchStore.open(directory)) {
      Sketch sketch = store.openOrCreate("x", spec);
      Race.run(
          2,
          thread -> {
            for (long done = 0; done < Effort.of(1000, 19_000); done = acknowledged.get()) {
              if (thread == 0) {
                Samples.add(sketch, done, done + 20);
                acknowledged.set(done + 20);
                LockSupport.parkNanos(10_000);
              } else {
                store.snapshot("x", target);
                try (Sketch copy = SketchFile.at(target).openReadOnly(Sketch.class)) {
                  copy.verify();
                  assertThat(Samples.holds(copy, done)).isTrue();
                }
              }
            }
          });
    }
  }

  @Test
  void aMissingSketchIsRestoredAndSaysFromWhen() throws IOException {
    Instant before = Instant.now().minusMillis(1);
    checkpointWith("a");
    reboot();
    try (SketchStore store = open()) {
      assertThat(store.list()).containsExactly("x");
      BloomFilter restored = store.openOrCreate("x", SPEC);
      assertThat(restored.add("a")).isFalse();
      assertThat(restored.snapshotTime().orElseThrow()).isBetween(before, Instant.now());
      assertThat(store.openOrCreate("fresh", SPEC).snapshotTime()).isEmpty();
      store.replace("x", SPEC, filter -> filter.add("b"));
      store.checkpoint();
    }
    reboot();
    try (SketchStore store = open()) {
      assertThat(store.open("x", BloomFilter.class).mightContain("b")).isTrue();
    }
  }

  @Test
  void aDeletedSketchDoesNotComeBackEvenIfItsSnapshotIsPublishedLate() throws IOException {
    checkpointWith("a");
    Path snapshot = directory.resolve("saved/x.sketch");
    byte[] late = Files.readAllBytes(snapshot);
    assertThat(SketchFile.at(directory.resolve("live/x.sketch")).delete()).isTrue();
    assertThat(snapshot).doesNotExist();
    Files.write(snapshot, late);
    reboot();
    try (SketchStore store = open()) {
      assertThat(store.list()).isEmpty();
      assertThat(store.openOrCreate("x", SPEC).add("a")).isTrue();
      store.checkpoint();
    }
  }

  @Test
  void aSketchRecreatedEmptyNeverOverwritesItsPredecessorsSnapshotAndTheAgentSaysSo()
      throws Exception {
    checkpointWith("a");
    byte[] saved = Files.readAllBytes(directory.resolve("saved/x.sketch"));
    reboot();
    try (SketchStore unaware = SketchStore.open(directory.resolve("live"))) {
      unaware.openOrCreate("x", SPEC);
      unaware.openOrCreate("y", SPEC);
    }
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    try (SketchStore store = open();
        AgentRunner runner =
            new AgentRunner(
                new SleepingMillisIdleStrategy(),
                failure::complete,
                null,
                store.checkpointAgent(Duration.ofMillis(5)))) {
      AgentRunner.startOnThread(runner);
      assertThat(failure.get()).hasMessageContaining("not an earlier snapshot of this sketch");
    }
    assertThat(Files.readAllBytes(directory.resolve("saved/x.sketch"))).isEqualTo(saved);
    assertThat(directory.resolve("saved/y.sketch")).exists();
  }

  @Test
  void aSketchThatWasCreatedEmptyAfterARebootIsRefusedWithItsRemedy() throws IOException {
    checkpointWith("a");
    reboot();
    try (SketchStore unaware = SketchStore.open(directory.resolve("live"))) {
      unaware.openOrCreate("x", SPEC);
    }
    try (SketchStore store = open()) {
      assertThatThrownBy(() -> store.openOrCreate("x", SPEC))
          .hasMessageContaining("move this file away to get the saved sketch back");
      Files.move(directory.resolve("live/x.sketch"), directory.resolve("empty.sketch"));
      assertThat(store.openOrCreate("x", SPEC).mightContain("a")).isTrue();
    }
  }

  @Test
  void aLateSnapshotStaysVoidThroughFurtherDeletes() throws IOException {
    checkpointWith("a");
    Path snapshot = directory.resolve("saved/x.sketch");
    byte[] late = Files.readAllBytes(snapshot);
    try (SketchStore store = open()) {
      store.delete("x");
      store.openOrCreate("x", SPEC);
      store.delete("x");
      Files.write(snapshot, late);
      assertThat(store.list()).isEmpty();
      assertThat(store.openOrCreate("x", SPEC).mightContain("a")).isFalse();
    }
  }

  @Test
  void aSketchThatReleaseOneDeletedStaysDeleted() throws IOException {
    checkpointWith("a");
    byte[] header = Files.readAllBytes(directory.resolve("live/x.sketch"));
    long id = Header.parse(ByteBuffer.wrap(header)).identity().creationId();
    Path marker = directory.resolve("saved/.x.sketch.deleted");
    Files.write(marker, ByteBuffer.allocate(Long.BYTES).putLong(id).array());
    reboot();
    try (SketchStore store = open()) {
      assertThat(store.list()).isEmpty();
    }
  }

  @Test
  void aBackupThatIsPutInPlaceAfterADeleteIsSavedAndRestored() throws IOException {
    checkpointWith("a");
    Path backup = Files.copy(directory.resolve("live/x.sketch"), directory.resolve("backup"));
    SketchFile.at(directory.resolve("live/x.sketch")).delete();
    Files.move(backup, directory.resolve("live/x.sketch"));
    checkpointWith("b");
    reboot();
    try (SketchStore store = open()) {
      assertThat(List.of("a", "b")).allMatch(store.open("x", BloomFilter.class)::mightContain);
    }
  }

  @ParameterizedTest
  @MethodSource("io.shmsketch.crash.Samples#specs")
  void aSnapshotThatHasBeenOpenedForWritingIsNotOverwritten(SketchSpec<?> spec) throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      store.openOrCreate("a", spec);
      store.snapshot("a", directory.resolve("b.sketch"));
      SketchFile.at(directory.resolve("b.sketch")).openReadOnly(Sketch.class).close();
      store.snapshot("a", directory.resolve("b.sketch"));
      try (Sketch b = store.open("b", Sketch.class)) {
        Samples.add(b, 0, 10);
      }
      assertThatThrownBy(() -> store.snapshot("a", directory.resolve("b.sketch")))
          .isInstanceOf(FileAlreadyExistsException.class)
          .hasMessageContaining("opened for writing");
      assertThat(Samples.holds(store.open("b", Sketch.class), 10)).isTrue();
    }
  }

  @Test
  void aRestoredSketchIsNotOverwrittenByItsOldBackup() throws IOException {
    checkpointWith("a");
    reboot();
    try (SketchStore store = open();
        Sketch backup =
            SketchFile.at(directory.resolve("saved/x.sketch")).openReadOnly(Sketch.class)) {
      BloomFilter restored = store.open("x", BloomFilter.class);
      assertThatThrownBy(
              () -> SketchFile.at(directory.resolve("live/x.sketch")).writeSnapshotOf(backup))
          .isInstanceOf(FileAlreadyExistsException.class);
      assertThat(restored.add("b")).isTrue();
    }
  }

  @Test
  void anUpdateThatRacesASnapshotOfItsFileIsNeverLost() throws IOException {
    BloomFilter source = SPEC.allocateDirect();
    Path inMemory = Directories.createInMemory();
    SplittableRandom random = new SplittableRandom(1);
    try {
      for (int round = 0; round < Effort.of(30, 300); round++) {
        SketchFile file = SketchFile.at(inMemory.resolve(round + ".sketch"));
        file.writeSnapshotOf(source);
        AtomicBoolean acknowledged = new AtomicBoolean();
        int pause = random.nextInt(1_000_000);
        Race.run(
            2,
            thread -> {
              try {
                if (thread == 0) {
                  file.writeSnapshotOf(source);
                } else {
                  LockSupport.parkNanos(pause);
                  try (BloomFilter writer = file.open(BloomFilter.class)) {
                    acknowledged.set(writer.add("mine"));
                  }
                }
              } catch (FileAlreadyExistsException | SketchRetiredException lostTheRace) {
                // One of the two may be refused.
              }
            });
        try (BloomFilter after = file.openReadOnly(BloomFilter.class)) {
          assertThat(after.mightContain("mine")).isEqualTo(acknowledged.get());
        }
      }
    } finally {
      Directories.delete(inMemory);
    }
  }

  @Test
  void aDamagedSnapshotIsAnErrorAndNotAnEmptySketch() throws IOException {
    checkpointWith("a");
    reboot();
    byte[] bytes = Files.readAllBytes(directory.resolve("saved/x.sketch"));
    bytes[bytes.length - 1] ^= 1;
    Files.write(directory.resolve("saved/x.sketch"), bytes);
    try (SketchStore store = open()) {
      assertThatThrownBy(() -> store.openOrCreate("x", SPEC)).hasMessageContaining("checksum");
    }
    assertThat(directory.resolve("live/x.sketch")).doesNotExist();
  }

  @Test
  void aSnapshotNeverOverwritesALiveSketch() throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      BloomFilter filter = store.openOrCreate("x", SPEC);
      store.openOrCreate("y", SPEC);
      for (String name : List.of("x.sketch", "y.sketch")) {
        assertThatThrownBy(() -> store.snapshot("x", directory.resolve(name)))
            .isInstanceOf(FileAlreadyExistsException.class);
      }
      assertThat(filter.isLive()).isTrue();
    }
  }

  @Test
  void snapshotsLeaveNothingMapped() throws IOException {
    Path maps = Path.of("/proc/self/maps");
    assumeTrue(Files.exists(maps));
    for (int round = 0; round < 5; round++) {
      checkpointWith("a");
    }
    assertThat(Files.readAllLines(maps))
        .noneMatch(line -> line.contains(directory.resolve("saved").toString()));
  }
}
