package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The states that a process killed between two steps of a replace or delete leaves. */
class InterruptedStepsTest {
  private static final SketchSpec<BloomFilter> SPEC = BloomFilter.spec(100, 0.001);

  @TempDir Path directory;
  private Path path;
  private SketchFile file;
  private BloomFilter old;

  @BeforeEach
  void create() throws IOException {
    path = directory.resolve("x.sketch");
    file = SketchFile.at(path);
    old = file.openOrCreate(SPEC);
    old.add("old");
  }

  private Path abandonedDraft(long token) throws IOException {
    BloomFilter next = SPEC.allocateDirect();
    next.add("new");
    return Files.write(FileNames.temporary(path, token, FileNames.DRAFT), next.toByteArray());
  }

  private void claim(long token) throws IOException {
    try (MappedFile mapped = Names.open(path, Mapping.Use.CONFINED_WRITE)) {
      assertThat(mapped.changeClaim(Claims.LIVE, token)).isTrue();
    }
  }

  @Test
  void anUnclaimedDraftIsSwept() throws IOException {
    abandonedDraft(Claims.newReplacement());
    SketchStore.open(directory).close();
    assertThat(Directories.names(directory)).containsExactly("x.sketch");
    assertThat(old.isLive()).isTrue();
  }

  @Test
  void aClaimedDraftIsTheSketchAndAnyWriterFinishes() throws IOException {
    long token = Claims.newReplacement();
    Path draft = abandonedDraft(token);
    claim(token);
    assertThat(file.openReadOnly(BloomFilter.class).mightContain("new")).isTrue();
    assertThat(draft).exists();
    SketchStore.open(directory).close();
    assertThat(Directories.names(directory)).containsExactly("x.sketch");
    assertThat(file.open(BloomFilter.class).mightContain("new")).isTrue();
  }

  @Test
  void aClaimWhoseDraftWasLostIsWithdrawn() throws IOException {
    claim(Claims.newReplacement());
    assertThat(file.openOrCreate(SPEC).add("old")).isFalse();
  }

  @Test
  void aLateDeleterCannotTakeANewerFile() throws IOException {
    long token = Claims.newDeletion();
    Path grave = Files.createDirectory(FileNames.temporary(path, token, FileNames.GRAVE));
    claim(token);
    assertThatThrownBy(() -> file.open(Sketch.class)).isInstanceOf(NoSuchFileException.class);
    assertThat(SketchStore.openReadOnly(directory).list()).isEmpty();
    assertThat(file.openOrCreate(SPEC).add("old")).isTrue();
    assertThatThrownBy(() -> Files.move(path, grave.resolve("file")))
        .isInstanceOf(NoSuchFileException.class);
  }
}
