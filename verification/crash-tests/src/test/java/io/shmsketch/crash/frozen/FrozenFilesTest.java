package io.shmsketch.crash.frozen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.SketchType;
import io.shmsketch.crash.Reboot;
import io.shmsketch.crash.frozen.FrozenFile.Origin;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Files as releases 2 and 3 wrote them. They must open, whole, in every later release. */
class FrozenFilesTest {
  private static final String FILES = "io.shmsketch.crash.frozen.FrozenFile#all";
  private static final int MORE_KEYS = History.KEYS + 10;

  @TempDir Path directory;

  private static byte[] bytesOf(FrozenFile frozen) throws IOException {
    return Reboot.before(Files.readAllBytes(frozen.path()));
  }

  @Test
  void everyTypeHasAFileAndEveryFileIsChecked() throws IOException {
    assertThat(FrozenFile.all().stream().map(frozen -> frozen.spec().typeName()))
        .hasSameElementsAs(SketchType.all().stream().map(SketchType::name).toList());
    for (int format : List.of(2, 3)) {
      assertThat(Directories.names(FrozenFile.directoryOf(format)))
          .containsExactlyInAnyOrderElementsOf(
              FrozenFile.all().stream()
                  .filter(file -> file.format() == format)
                  .map(FrozenFile::name)
                  .toList());
    }
  }

  @ParameterizedTest
  @MethodSource(FILES)
  void aReaderGetsTheKnownAnswersAndChangesNoByte(FrozenFile frozen) throws IOException {
    byte[] bytes = bytesOf(frozen);
    assertThat(new HeaderBytes(bytes).version()).isEqualTo(frozen.format());
    Path file = Files.write(directory.resolve(frozen.name()), bytes);
    try (Sketch sketch = SketchFile.at(file).openReadOnly(Sketch.class)) {
      sketch.verify();
      if (frozen.origin() == Origin.RESIZED) {
        assertThat(History.capacityOf(sketch)).isEqualTo(FrozenFile.RESIZED_CAPACITY);
      } else if (sketch instanceof TopKeysSketch && frozen.format() == 2) {
        // Heavy hitters keep the number of sets that they had.
        assertThat(sketch.spec().askedParameters()).isEqualTo(frozen.spec().askedParameters());
      } else {
        // A table draws its own seed. The answers depend on the seed, so they check it.
        assertThat(sketch.spec()).isEqualTo(frozen.spec().withSeed(sketch.spec().seed()));
      }
      assertThat(sketch.snapshotTime().isPresent()).isEqualTo(frozen.origin() == Origin.SNAPSHOT);
      if (frozen.variant().endsWith("-grown")) {
        assertThat(sketch.sizeInBytes()).isGreaterThan(frozen.spec().sizeInBytes());
      }
      KnownAnswers.check(sketch, History.KEYS, History.WRITTEN);
      KnownAnswers.check(sketch, History.KEYS, History.LATER);
    }
    assertThat(file).hasBinaryContent(bytes);
  }

  @ParameterizedTest
  @MethodSource(FILES)
  void aWriterGetsThemTooAndGoesOn(FrozenFile frozen) throws IOException {
    SketchFile file = SketchFile.at(Files.write(directory.resolve(frozen.name()), bytesOf(frozen)));
    int keys;
    try (Sketch sketch = file.openOrCreate(frozen.spec())) {
      keys = sketch.isReadOnly() ? History.KEYS : MORE_KEYS; // A fuse filter takes no more.
      KnownAnswers.check(sketch, History.KEYS, History.WRITTEN);
      History.apply(sketch, History.KEYS, keys);
    }
    try (Sketch sketch = file.openReadOnly(Sketch.class)) {
      sketch.verify();
      KnownAnswers.check(sketch, keys, History.LATER);
    }
  }

  /** The manifest is spelled out as the manual gives it. */
  @Test
  void aCommitOfReleaseThreeIsResumed() throws IOException {
    Path commit = Files.createDirectories(directory.resolve("saved/commit-7"));
    Files.copy(
        FrozenFile.directoryOf(3).resolve("counters-snapshot.sketch"), commit.resolve("c.sketch"));
    ByteBuffer manifest = ByteBuffer.allocate(34).put("SHMCOMM\1".getBytes(UTF_8));
    manifest.putLong(History.WRITTEN).putInt(3).put(new byte[] {4, 5, 6});
    manifest.putInt(1).putShort((short) 1).put((byte) 'c');
    CRC32C checksum = new CRC32C();
    checksum.update(manifest.array(), 0, manifest.position());
    Files.write(commit.resolve(".manifest"), manifest.putInt((int) checksum.getValue()).array());
    try (SketchStore store = SketchStore.resume(directory.resolve("live"), commit.getParent())) {
      assertThat(store.position()).containsExactly(4, 5, 6);
      KnownAnswers.check(store.open("c", Sketch.class), History.KEYS, History.WRITTEN);
    }
  }
}
