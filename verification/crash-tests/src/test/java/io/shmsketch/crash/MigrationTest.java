package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A growing filter as release 1 left it: a root, and two layers in files of their own. */
class MigrationTest {
  private static final Path RELEASED = Path.of("src", "test", "resources", "format-1", "store");

  @TempDir Path directory;
  private Path root;

  @BeforeEach
  void copyTheReleasedFiles() throws IOException {
    root = directory.resolve("grown.sketch");
    for (String name : Directories.names(RELEASED)) {
      if (name.startsWith("grown")) {
        Files.copy(RELEASED.resolve(name), directory.resolve(name));
      }
    }
  }

  private static void assertWhole(GrowingBloomFilter filter) {
    assertThat(IntStream.range(0, 100)).allMatch(i -> filter.mightContain("clé " + i));
  }

  private void assertMigratesWhole(Path file) throws IOException {
    try (GrowingBloomFilter filter = SketchFile.at(file).open(GrowingBloomFilter.class)) {
      assertWhole(filter);
      Samples.add(filter, 0, 1000);
      filter.verify();
    }
    assertThat(new HeaderBytes(Files.readAllBytes(file)).version())
        .isEqualTo(Sketch.FORMAT_VERSION);
  }

  /** Maps the old file's header, which can then be seen even when the file has lost its name. */
  private Memory oldHeader() throws IOException {
    try (FileChannel file =
        FileChannel.open(root, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return Memory.over(file.map(FileChannel.MapMode.READ_WRITE, 0, Header.BYTES), Header.BYTES);
    }
  }

  @Test
  void aReaderTakesItAsItIsAndItsCopiesAreOneFile() throws IOException {
    byte[] before = Files.readAllBytes(root);
    try (GrowingBloomFilter filter = SketchFile.at(root).openReadOnly(GrowingBloomFilter.class)) {
      assertWhole(filter);
      filter.verify();
      assertWhole(Sketch.fromBytes(filter.toByteArray(), GrowingBloomFilter.class));
    }
    assertThat(Files.readAllBytes(root)).isEqualTo(before);
    assertThat(Directories.names(directory)).hasSize(3);
  }

  @Test
  void racingWritersMigrateItOnce() throws IOException {
    Memory old = oldHeader();
    Race.run(
        4,
        thread -> {
          try (GrowingBloomFilter filter = SketchFile.at(root).open(GrowingBloomFilter.class)) {
            Samples.add(filter, 100L * thread, 100L * thread + 100);
          }
        });
    assertThat(StatusWords.get(old, StatusWords.CLAIM)).isNotZero();
    assertThat(Directories.names(directory)).containsExactly("grown.sketch");
    try (GrowingBloomFilter filter = SketchFile.at(root).openReadOnly(GrowingBloomFilter.class)) {
      assertWhole(filter);
      assertThat(Samples.holds(filter, 400)).isTrue();
    }
  }

  @Test
  void aRootThatWasRenamedKeepsItsLayersWhenItsOldNameIsUsedAgain() throws IOException {
    Path monday = Files.move(root, directory.resolve("monday.sketch"));
    try (SketchStore store = SketchStore.open(directory)) {
      Samples.add(store.openOrCreate("grown", GrowingBloomFilter.spec(10, 0.01)), 0, 100);
      store.delete("grown");
    }
    assertMigratesWhole(monday);
    assertThat(Directories.names(directory)).containsExactly("monday.sketch");
  }

  @Test
  void migratingACopyOfTheRootLeavesTheOriginalWhole() throws IOException {
    assertMigratesWhole(Files.copy(root, directory.resolve("copy.sketch")));
    assertMigratesWhole(root);
    assertThat(Directories.names(directory)).containsExactly("copy.sketch", "grown.sketch");
  }

  @Test
  void aMissingLayerIsNamedAndNothingChanges() throws IOException {
    String layer = Directories.names(directory).get(2);
    Files.delete(directory.resolve(layer));
    byte[] before = Files.readAllBytes(root);
    assertThatThrownBy(() -> SketchFile.at(root).open(Sketch.class))
        .isInstanceOf(SketchFormatException.class)
        .hasMessageContaining(layer.substring("grown.sketch".length()));
    assertThat(Files.readAllBytes(root)).isEqualTo(before);
    assertThat(SketchFile.at(root).delete()).isTrue();
    assertThat(Directories.names(directory)).isEmpty();
  }

  /** Release 2 marked and froze a file before it copied it, and may have been killed there. */
  @ParameterizedTest
  @ValueSource(strings = {"marked", "frozen", "claimed", "renamed"})
  void itIsWholeAfterAKillAtAnyStep(String step) throws IOException {
    Memory old = oldHeader();
    byte[] migrated;
    try (Sketch reader = SketchFile.at(root).openReadOnly(Sketch.class)) {
      migrated = reader.toByteArray();
      Header header = Header.parse(ByteBuffer.wrap(migrated));
      byte[] labelled = new Header(header.spec(), SketchCopies.identityOf(reader)).toBytes();
      System.arraycopy(labelled, 0, migrated, 0, HeaderBytes.STATUS_OFFSET);
    }
    long token = Claims.newReplacement();
    Path draft = Files.write(FileNames.draft(root, token), migrated);
    StatusWords.set(old, StatusWords.PULSE, 1);
    if (!step.equals("marked")) {
      StatusWords.set(
          old, StatusWords.CLAIM, step.equals("frozen") ? Claims.newReplacement() : token);
    }
    if (step.equals("renamed")) {
      Files.move(draft, root, StandardCopyOption.ATOMIC_MOVE);
    }
    try (GrowingBloomFilter reader = SketchFile.at(root).openReadOnly(GrowingBloomFilter.class)) {
      assertWhole(reader);
    }
    assertMigratesWhole(root);
    SketchStore.open(directory).close();
    assertThat(Directories.names(directory)).containsExactly("grown.sketch");
  }

  @Test
  void aMigratorThatIsStoppedOnceItHasItsDraftUndoesNothingWhenItWakes() throws IOException {
    try (ChildJvm migrator = ChildJvm.start(Migrator.class, root)) {
      while (!Draft.existsFor(root) && Directories.names(directory).size() > 1) {
        migrator.requireAlive();
        LockSupport.parkNanos(100_000);
      }
      migrator.stop();
      assertMigratesWhole(root);
      migrator.resume();
      migrator.go();
      assertThat(migrator.finish()).isEqualTo("true");
    }
    assertThat(Directories.names(directory)).containsExactly("grown.sketch");
  }

  static final class Migrator {
    public static void main(String[] args) throws IOException {
      Sketch sketch = SketchFile.at(Path.of(args[0])).open(Sketch.class);
      ChildJvm.awaitGo();
      System.out.println(sketch.isLive() && Samples.holds(sketch, 1000));
    }
  }
}
