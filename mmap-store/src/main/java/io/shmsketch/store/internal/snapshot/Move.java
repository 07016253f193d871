package io.shmsketch.store.internal.snapshot;

import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.RawPaths;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.store.internal.naming.Naming;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotLinkException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Gives a sketch and its automatic snapshot another name. A snapshot that stayed under the old name
 * would be restored there, as a stale twin.
 *
 * <ol>
 *   <li>Leave a <em>trail</em> beside the snapshot, which is a link to the new name, and a link
 *       back beside the place to which the snapshot will go.
 *   <li>Move the live file. A checkpoint that has not finished its draft yet gives that up.
 *   <li>Move the snapshot, and cancel the finished drafts of checkpoints and restores.
 *   <li>Remove the links.
 * </ol>
 *
 * Whoever looks for the snapshot of the old name does steps 3 and 4 first, as do the next move and
 * the next checkpoint. So a kill strands nothing. If a reboot has taken the live file too, the
 * sketch comes back under the name of its snapshot.
 *
 * <p>Whoever saves under the new name does those steps first too. A rename consumes its source, so
 * a mover that was held up in step 3 cannot then put the older snapshot over the newer.
 */
public final class Move {
  private static final String TRAIL = ".moving";
  private static final String TRAIL_BACK = ".arriving";

  private Move() {}

  /** Does step 1, which changes no sketch. */
  public static void announce(SavedSketch from, Path target) throws IOException {
    finishAll(Descriptor.directoryOf(from.live()), Descriptor.directoryOf(from.snapshot()));
    Path trail = trailOf(from);
    link(trail, target);
    Descriptor.forceDirectoryOf(trail);
    Optional<SavedSketch> to = SavedSketch.pairOf(target);
    if (to.isPresent()) {
      link(trailBackOf(to.get()), from.live());
    }
  }

  /** Does the other steps, once the target has neither a file nor a snapshot. */
  public static void run(SavedSketch from, Path vacant) throws IOException {
    Naming.move(from.live(), vacant);
    finish(from, vacant);
  }

  /** Finishes every move that has left a trail. This reads the whole directory of snapshots. */
  static void finishAll(Path directory, Path snapshots) throws IOException {
    try (DirectoryStream<Path> trails = Files.newDirectoryStream(snapshots, ".*" + TRAIL)) {
      for (Path trail : trails) {
        String name = RawPaths.nameOf(trail);
        Path live = RawPaths.resolve(directory, name.substring(1, name.length() - TRAIL.length()));
        finishAny(SavedSketch.in(snapshots, live));
      }
    }
  }

  /** Finishes the move of one name, if it has left a trail and has done step 2. */
  static void finishAny(SavedSketch from) throws IOException {
    Optional<Path> target = follow(trailOf(from));
    if (target.isPresent() && !Files.exists(from.live())) {
      finish(from, target.get());
    }
  }

  /** As {@link #finishAny}, for a move to a name. */
  static void finishArrival(SavedSketch to) throws IOException {
    Optional<Path> source = follow(trailBackOf(to));
    if (source.isPresent()) {
      SavedSketch.of(source.get()); // Looking for its snapshot finishes the move.
    }
  }

  private static void finish(SavedSketch from, Path target) throws IOException {
    Optional<SavedSketch> to = SavedSketch.pairOf(target);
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
    Draft.cancel(from.live(), hasMoved);
    if (to.isPresent()) {
      Files.deleteIfExists(trailBackOf(to.get()));
    }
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

  private static void link(Path link, Path live) throws IOException {
    Files.deleteIfExists(link);
    Files.createSymbolicLink(link, live.toAbsolutePath());
  }

  private static Optional<Path> follow(Path link) throws IOException {
    try {
      return Optional.of(Files.readSymbolicLink(link));
    } catch (NoSuchFileException | NotLinkException none) {
      return Optional.empty();
    }
  }

  private static Path trailBackOf(SavedSketch to) {
    return FileNames.hidden(to.snapshot(), TRAIL_BACK);
  }

  private static Path trailOf(SavedSketch from) {
    return FileNames.hidden(from.snapshot(), TRAIL);
  }
}
