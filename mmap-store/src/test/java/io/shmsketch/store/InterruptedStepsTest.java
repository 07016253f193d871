package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.testkit.Directories;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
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
    return Files.write(FileNames.draft(path, token), next.toByteArray());
  }

  private void claim(long token) throws IOException {
    try (NamedFile named = Naming.open(path, true)) {
      assertThat(named.changeClaim(token)).isTrue();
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
  void aSnapshotsClaimYieldsToAWriterThatCameJustBefore() throws IOException {
    long token = Claims.newConditionalReplacement();
    abandonedDraft(token);
    claim(token);
    assertThat(file.openReadOnly(BloomFilter.class).mightContain("old")).isTrue();
    assertThat(file.open(BloomFilter.class).add("old")).isFalse();
    assertThat(Directories.names(directory)).containsExactly("x.sketch");
  }

  @Test
  void aReplaceWhoseDraftWasRemovedFailsAndChangesNothing() {
    assertThatThrownBy(() -> file.replace(SPEC, built -> removeDrafts()))
        .hasMessageContaining("removed before it could take this name");
    assertThat(old.add("still live")).isTrue();
  }

  private void removeDrafts() {
    for (File draft : directory.toFile().listFiles((in, name) -> name.endsWith(".tmp"))) {
      assertThat(draft.delete()).isTrue();
    }
  }

  @Test
  @Tag("slow")
  void aDeleterWithoutATrashKeepsTheNameUntilItEnds() throws IOException {
    try (Descriptor deleter = Descriptor.open(path, true)) {
      assertThat(deleter.tryLock()).isTrue();
      claim(Claims.newLockedDeletion());
      assertThatThrownBy(() -> file.openOrCreate(SPEC)).hasMessageContaining("resume or end it");
    }
    assertThat(file.openOrCreate(SPEC).add("old")).isTrue();
  }

  /**
   * The restorer has found that the snapshot is not void, and is stopped before it takes the name.
   */
  @Test
  void aDeleteCancelsARestoreThatIsAboutToBePublished() throws IOException {
    Path saved = directory.resolve("saved");
    try (SketchStore store = SketchStore.openWithSnapshots(directory, saved)) {
      store.checkpoint();
      try (Sketch snapshot = SketchFile.at(saved.resolve("x.sketch")).openReadOnly(Sketch.class);
          Draft restore = Draft.create(path, Permissions.require(path), Claims::newReplacement)) {
        restore.copy(snapshot, SketchCopies.identityOf(snapshot), true);
        assertThat(store.delete("x")).isTrue();
        assertThatThrownBy(() -> Naming.publish(restore, any -> true))
            .hasMessageContaining("removed before it could take this name");
      }
      assertThat(store.list()).isEmpty();
    }
  }

  @Test
  void aLateDeleterCannotTakeANewerFile() throws IOException {
    long token = Claims.newDeletion();
    Path trash = Files.createDirectory(FileNames.trash(path, token));
    claim(token);
    assertThatThrownBy(() -> file.open(Sketch.class)).isInstanceOf(NoSuchFileException.class);
    assertThat(SketchStore.openReadOnly(directory).list()).isEmpty();
    assertThat(file.openOrCreate(SPEC).add("old")).isTrue();
    assertThatThrownBy(() -> Files.move(path, trash.resolve("file")))
        .isInstanceOf(NoSuchFileException.class);
  }
}
