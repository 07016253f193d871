package io.shmsketch.crash.frozen;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.SketchType;
import io.shmsketch.crash.Reboot;
import io.shmsketch.crash.frozen.FrozenFile.Origin;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Files of format 2, as release 2 wrote them. They must open, whole, in every later release. */
class FormatTwoTest {
  private static final String FILES = "io.shmsketch.crash.frozen.FrozenFile#all";
  private static final int MORE_KEYS = History.KEYS + 10;

  @TempDir Path directory;

  private static byte[] bytesOf(FrozenFile frozen) throws IOException {
    return Reboot.before(Files.readAllBytes(FrozenFile.DIRECTORY.resolve(frozen.name())));
  }

  @Test
  void everyTypeHasAFileAndEveryFileIsChecked() throws IOException {
    assertThat(FrozenFile.all().stream().map(frozen -> frozen.spec().typeName()))
        .hasSameElementsAs(SketchType.all().stream().limit(20).map(SketchType::name).toList());
    assertThat(Directories.names(FrozenFile.DIRECTORY))
        .containsExactlyInAnyOrderElementsOf(
            FrozenFile.all().stream().map(FrozenFile::name).toList());
  }

  @ParameterizedTest
  @MethodSource(FILES)
  void aReaderGetsTheKnownAnswersAndChangesNoByte(FrozenFile frozen) throws IOException {
    byte[] bytes = bytesOf(frozen);
    assertThat(new HeaderBytes(bytes).version()).isEqualTo(2);
    Path file = Files.write(directory.resolve(frozen.name()), bytes);
    try (Sketch sketch = SketchFile.at(file).openReadOnly(Sketch.class)) {
      sketch.verify();
      if (frozen.origin() == Origin.RESIZED) {
        assertThat(History.capacityOf(sketch)).isEqualTo(FrozenFile.RESIZED_CAPACITY);
      } else {
        // A table draws its own seed. The answers depend on the seed, so they check it.
        assertThat(sketch.spec().withSeed(0)).isEqualTo(frozen.spec().withSeed(0));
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
    try (Sketch sketch = file.openOrCreate(frozen.spec())) {
      KnownAnswers.check(sketch, History.KEYS, History.WRITTEN);
      History.apply(sketch, History.KEYS, MORE_KEYS);
    }
    try (Sketch sketch = file.openReadOnly(Sketch.class)) {
      sketch.verify();
      KnownAnswers.check(sketch, MORE_KEYS, History.LATER);
    }
  }
}
