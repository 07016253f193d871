package io.shmsketch.store.internal.snapshot;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.type.Header;
import io.shmsketch.store.internal.handles.Opened;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.Housekeeper;
import io.shmsketch.store.internal.mapping.Inode;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.store.internal.naming.Turn;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A live sketch and its automatic snapshot, which has the same name in the snapshot directory. */
public record SavedSketch(Path live, Path snapshot) {
  /** Returns the pair for a sketch, if its store has a snapshot directory. */
  public static Optional<SavedSketch> of(Path live) throws IOException {
    Optional<SavedSketch> pair = pairOf(live);
    if (pair.isPresent()) {
      Move.finishAny(pair.get());
    }
    return pair;
  }

  /** As {@link #of}, but does not first finish a {@link Move} from that name. */
  static Optional<SavedSketch> pairOf(Path live) throws IOException {
    return SnapshotDirectory.of(Descriptor.directoryOf(live)).map(snapshots -> in(snapshots, live));
  }

  public static SavedSketch in(Path snapshots, Path live) {
    return new SavedSketch(live, snapshots.resolve(live.getFileName()));
  }

  /** Writes the snapshot, unless the sketch is deleted or moved meanwhile. */
  public void save(Opened<?> source) throws IOException {
    Move.finishArrival(this);
    // Read before the claim, so that the snapshot cannot seem to have begun after its deletion.
    Deletions deletions = Deletions.read(snapshot);
    long id = source.identity().creationId();
    Naming.Guard stillHere =
        any -> !Claims.isDeletion(source.file().claim().orElseThrow()) && isAt(live, id);
    SnapshotWriter.write(
        source.sketch(), snapshot, Permissions.require(live), deletions, stillHere);
  }

  /** Returns whether the live file that has a name is of the sketch with a creation id. */
  static boolean isAt(Path name, long id) throws IOException {
    return Naming.peekHeader(name)
        .filter(header -> header.identity().creationId() == id)
        .isPresent();
  }

  /** Returns the identity of the snapshot that a restore would bring back, if there is one. */
  public Optional<FileIdentity> restorable() throws IOException {
    Optional<NamedFile> file = Naming.peek(snapshot);
    if (file.isEmpty()) {
      return Optional.empty();
    }
    FileIdentity identity = file.get().header().identity();
    return isVoid(identity) ? Optional.empty() : Optional.of(identity);
  }

  /** Returns the creation id of the sketch that has a snapshot, unless that cannot be read. */
  public Optional<Long> savedId() throws IOException {
    try {
      return restorable().map(FileIdentity::creationId);
    } catch (SketchFormatException
        | AccessDeniedException unreadable) { // The next checkpoint or restore reports it.
      return Optional.empty();
    }
  }

  /** Returns whether a sketch whose live file is missing would be restored under this name. */
  public boolean wouldComeBack() throws IOException {
    Move.finishAny(this);
    return savedId().isPresent();
  }

  /**
   * Closes and refuses a live sketch that is not the one in the snapshot. After a reboot, a process
   * that does not know of the snapshots may come first, and create an empty sketch in the saved
   * one's place.
   */
  public void requireSameSketch(Opened<?> opened) throws IOException {
    try {
      if (savedId().filter(id -> id != opened.identity().creationId()).isPresent()
          && opened.sketch().isLive()) {
        throw new FileSystemException(
            live.toString(),
            null,
            "it is not the sketch that is saved in %s, so it was probably created before the store was opened with its snapshots; move this file away to get the saved sketch back, or move the snapshot away to keep this one"
                .formatted(snapshot));
      }
    } catch (IOException e) {
      opened.close();
      throw e;
    }
  }

  /**
   * Puts the snapshot in the place of a missing or torn file. Returns whether it is worth opening
   * the sketch again, which is false if there is no snapshot to restore.
   */
  public boolean restore() throws IOException {
    if (restorable().isEmpty()) {
      return false;
    }
    try (Turn turn = Turn.take(live)) {
      NamedFile found;
      try {
        found = Naming.open(live, false);
      } catch (NoSuchFileException missing) {
        copyBack(current -> current == null && wouldComeBack());
        return true;
      }
      try (NamedFile current = found) {
        return !isTorn(current) || restoreOver(current); // Another process may have had the turn.
      }
    }
  }

  private boolean restoreOver(NamedFile torn) throws IOException {
    if (!savedId().equals(Optional.of(torn.header().identity().creationId()))) {
      return false;
    }
    Inode inode = torn.descriptor().inode();
    SetAside setAside = new SetAside("torn");
    Naming.Guard stillTorn =
        current ->
            current != null
                && current.descriptor().inode().equals(inode)
                && isTorn(torn)
                && setAside.allows(current);
    if (copyBack(stillTorn)) {
      Housekeeper.warn(
          "%s may have been torn when its machine stopped, so %s was restored; the old file is now %s"
              .formatted(live, snapshot, setAside.kept().orElseThrow()));
    }
    return true;
  }

  private boolean copyBack(Naming.Guard guard) throws IOException {
    try (Opened<Sketch> source = Opened.open(snapshot, MapMode.CONFINED_READ, Sketch.class, null);
        Draft draft = Draft.create(live, Permissions.require(snapshot), Claims::newReplacement)) {
      FileIdentity saved = source.identity();
      FileIdentity restored =
          new FileIdentity(saved.creationId(), draft.token(), saved.snapshotMillis());
      draft.copy(source.sketch(), restored, true);
      return Naming.publish(draft, current -> !isVoid(saved) && guard.allows(current));
    } catch (NoSuchFileException deletedMeanwhile) {
      return false;
    }
  }

  /**
   * Deletes the snapshot and the live sketch, and returns whether there was either.
   *
   * <ol>
   *   <li>The snapshot goes first, so that it is not restored, and so that a full disk has room.
   *   <li>The live sketch is deleted. A checkpoint that begins after this cannot see it.
   *   <li>The deletion is recorded, which makes void every snapshot that began before.
   *   <li>A restore that has not been published is cancelled. It checked the record after it had
   *       finished its draft, so that draft is here now.
   *   <li>What a checkpoint or a restore has published meanwhile is deleted too.
   * </ol>
   */
  public boolean delete() throws IOException {
    Permissions shared = Permissions.ofFilesIn(Descriptor.directoryOf(snapshot));
    Set<Long> ids = new HashSet<>();
    Naming.Guard noteId =
        current -> {
          identityOf(current).ifPresent(identity -> ids.add(identity.creationId()));
          return true;
        };
    if (Files.exists(live)) { // A refusal must not have cost the snapshot.
      Naming.delete(live, current -> false);
    }
    boolean hadSnapshot = savedId().isPresent();
    Naming.delete(snapshot, noteId);
    boolean deleted = Naming.delete(live, noteId) || hadSnapshot;
    for (long id : ids) {
      record(id, shared);
    }
    Naming.Guard ofDeletedSketch =
        current -> {
          Optional<FileIdentity> identity = identityOf(current);
          return identity.isPresent() && isVoid(identity.get());
        };
    Draft.cancel(live, ofDeletedSketch);
    Naming.delete(snapshot, ofDeletedSketch);
    Naming.delete(live, ofDeletedSketch);
    return deleted;
  }

  private void record(long id, Permissions permissions) {
    try {
      Deletions.append(snapshot, id, permissions);
    } catch (IOException diskFull) {
      // A snapshot needs far more room than this, so no late one can be published either.
      Housekeeper.warn(
          "the deletion of " + live + " could not be recorded: " + diskFull.getMessage());
    }
  }

  boolean isVoid(FileIdentity identity) throws IOException {
    return Deletions.read(snapshot).voids(identity);
  }

  static Optional<FileIdentity> identityOf(@Nullable NamedFile file) {
    return Optional.ofNullable(file).flatMap(NamedFile::readableHeader).map(Header::identity);
  }

  private static boolean isTorn(NamedFile file) throws IOException {
    try {
      Opened.attach(file, MapMode.CONFINED_READ, Sketch.class).close();
      return false;
    } catch (SketchFormatException e) {
      return Opened.isTorn(e);
    }
  }
}
