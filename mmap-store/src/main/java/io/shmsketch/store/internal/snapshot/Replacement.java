package io.shmsketch.store.internal.snapshot;

import io.shmsketch.Sketch;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.internal.handles.Opened;
import io.shmsketch.store.internal.legacy.LayerFiles;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.store.internal.naming.Turn;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Puts new content under a name. The new file goes on as the same sketch, so that its snapshots may
 * overwrite those of the old one.
 *
 * @param mode the access that the file gets if it has no predecessor
 */
public record Replacement(Path file, int mode) {
  private interface Content {
    void writeTo(Draft draft, FileIdentity identity) throws IOException;
  }

  /** Creates an empty sketch, unless the name has one. */
  public void createIfMissing(Spec<?> spec) throws IOException {
    try (Turn turn = Turn.take(file)) {
      if (Naming.peek(file).isEmpty()) {
        try (Draft draft = newDraft()) {
          draft.fillEmpty(spec, new FileIdentity(draft.token(), draft.token(), 0));
          Naming.publish(draft, Objects::isNull);
        }
      }
    }
  }

  public void byCopyOf(Sketch source) throws IOException {
    publishAndDiscardOld(copyOf(source));
  }

  public <T extends Sketch> void byBuilding(Spec<T> spec, Consumer<? super T> builder)
      throws IOException {
    publishAndDiscardOld((draft, identity) -> draft.build(spec, identity, builder));
  }

  /**
   * Puts a copy of a snapshot in place, and returns where the displaced file is, if there was one.
   */
  public Optional<Path> byRestoring(Path snapshot) throws IOException {
    try (Opened<Sketch> source = Opened.open(snapshot, MapMode.CONFINED_READ, Sketch.class, null)) {
      if (source.file().inode().isAt(file)) {
        throw new FileSystemException(file.toString(), null, "it cannot be restored from itself");
      }
      SetAside setAside = new SetAside("before-restore");
      publish(copyOf(source.sketch()), source.identity().snapshotMillis(), setAside);
      return setAside.kept();
    }
  }

  private static Content copyOf(Sketch source) {
    return (draft, identity) -> draft.copy(source, identity, true);
  }

  private void publishAndDiscardOld(Content content) throws IOException {
    Optional<Header> old = Naming.peekHeader(file);
    publish(content, 0, any -> true);
    LayerFiles.removeAllOf(file, old);
  }

  private void publish(Content content, long snapshotMillis, Naming.Guard guard)
      throws IOException {
    try (Draft draft = newDraft()) {
      FileIdentity identity = new FileIdentity(creationId(draft), draft.token(), snapshotMillis);
      content.writeTo(draft, identity);
      // The name may have passed to another sketch while the content was being made.
      while (!publishAs(identity.creationId(), draft, guard)) {
        identity = new FileIdentity(creationId(draft), draft.token(), snapshotMillis);
        draft.relabel(identity);
      }
    }
  }

  private boolean publishAs(long creationId, Draft draft, Naming.Guard guard) throws IOException {
    return Naming.publish(
        draft, current -> creationId(draft) == creationId && guard.allows(current));
  }

  /** Returns the id of the saved sketch, or else that of the live one, or else a new one. */
  private long creationId(Draft draft) throws IOException {
    Optional<SavedSketch> saved = SavedSketch.of(file);
    Optional<Long> id = saved.isPresent() ? saved.get().savedId() : Optional.empty();
    if (id.isEmpty()) {
      id = Naming.peekHeader(file).map(header -> header.identity().creationId());
    }
    return id.orElse(draft.token());
  }

  private Draft newDraft() throws IOException {
    Permissions fresh = Permissions.fresh(mode, Descriptor.directoryOf(file));
    return Draft.create(file, Permissions.of(file).orElse(fresh), Claims::newReplacement);
  }
}
