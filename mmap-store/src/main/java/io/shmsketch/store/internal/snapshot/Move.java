package io.shmsketch.store.internal.snapshot;

import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.store.internal.naming.Naming;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Gives a sketch and its automatic snapshot another name. A snapshot that stayed under the old name
 * would be restored there, as a stale twin.
 *
 * <ol>
 *   <li>Leave a <em>trail</em> beside the snapshot, which is a link to the new name.
 *   <li>Move the live file. A checkpoint that has not finished its draft yet gives that up.
 *   <li>Cancel the finished drafts, and move the snapshot.
 *   <li>Remove the trail.
 * </ol>
 *
 * After a kill, whoever is about to restore or list the old name finds the trail, and does steps 3
 * and 4. If a reboot has taken the live file too, the sketch comes back under the name of its
 * snapshot.
 */
public final class Move {
  private Move() {}

  /** Moves a sketch to a name that has neither a file nor a snapshot. */
  public static void run(SavedSketch from, Path vacant) throws IOException {
    Path trail = trailOf(from);
    Files.deleteIfExists(trail);
    Files.createSymbolicLink(trail, vacant.toAbsolutePath());
    Descriptor.forceDirectoryOf(trail);
    Naming.move(from.live(), vacant);
    finish(from, vacant);
  }

  /** Finishes a move that has left a trail, if there is one. The old name must be vacant. */
  static void finishAny(SavedSketch from) throws IOException {
    Path target;
    try {
      target = Files.readSymbolicLink(trailOf(from));
    } catch (NoSuchFileException noTrail) {
      return;
    }
    finish(from, target);
  }

  private static void finish(SavedSketch from, Path target) throws IOException {
    Optional<SavedSketch> to =
        Files.isDirectory(Descriptor.directoryOf(target))
            ? SavedSketch.of(target)
            : Optional.empty();
    Naming.Guard hasMoved =
        file -> {
          Optional<FileIdentity> saved = SavedSketch.identityOf(file);
          return saved.isPresent() && hasArrived(saved.get(), target, to);
        };
    Draft.cancel(from.snapshot(), hasMoved);
    if (to.isPresent() && hasMoved.allows(Naming.peek(from.snapshot()).orElse(null))) {
      try {
        Naming.move(from.snapshot(), to.get().snapshot());
      } catch (FileAlreadyExistsException | NoSuchFileException overtaken) {
        // A checkpoint has saved it under its new name, or another process has finished the move.
      }
    }
    Naming.delete(from.snapshot(), hasMoved);
    Files.deleteIfExists(trailOf(from));
  }

  /**
   * Returns whether the sketch of a snapshot is at a target, was saved there or was deleted there.
   */
  private static boolean hasArrived(FileIdentity saved, Path target, Optional<SavedSketch> to)
      throws IOException {
    return SavedSketch.isAt(target, saved.creationId())
        || (to.isPresent()
            && (to.get().savedId().equals(Optional.of(saved.creationId()))
                || to.get().isVoid(saved)));
  }

  private static Path trailOf(SavedSketch from) {
    return FileNames.hidden(from.snapshot(), ".moving");
  }
}
