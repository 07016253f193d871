package io.shmsketch.store.internal.naming;

import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.type.Header;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.NameWatch;
import io.shmsketch.store.internal.mapping.Uninterruptible;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Changes which file has a name, with no lock, such that a file is always retired before it loses
 * its name. The {@link Claims claim word} of the file that has the name decides every race.
 *
 * <p>To replace a file:
 *
 * <ol>
 *   <li>Finish a {@link Draft}. A kill here leaves the draft for the sweeper.
 *   <li>Set the old file's claim to the draft's token. This is the moment of replacement.
 *   <li>Rename the draft. Whoever meets the claim does this too, so a kill after step 2 strands
 *       nobody. A rename consumes its source, so a late one does nothing.
 * </ol>
 *
 * A claim whose draft is gone can never take effect, so whoever meets one withdraws it. A
 * snapshot's claim is conditional: if the old file has been opened for writing, whoever meets the
 * claim removes the draft instead. A writer marks the file before it checks the claim, so no update
 * is lost.
 *
 * <p>To delete a file:
 *
 * <ol>
 *   <li>Make a directory, the {@link Trash}.
 *   <li>Set the claim to the trash's token. This is the moment of deletion.
 *   <li>Move the file into the trash, and remove both. A plain unlink by a process that was stopped
 *       could hit a newer file. Whoever wants the name removes the empty trash first, after which
 *       the late move fails.
 * </ol>
 *
 * A disk may be too full for a directory, just when a delete is needed most. The deleter then does
 * a plain unlink, and holds the file's lock from before its claim. Whoever meets that claim needs
 * the lock too, and so is refused while the deleter is stopped.
 */
public final class Naming {
  /**
   * Decides whether a name may be taken. It is asked again whenever the answer may have changed.
   */
  public interface Guard {
    /** Judges the live file that has the name, or null if there is none. */
    boolean allows(@Nullable NamedFile current) throws IOException;
  }

  private static final int LOCK_POLL_MILLIS = 5;

  private enum Outcome {
    VACANT,
    REFUSED,
    TOOK_LIVE,
    TOOK_DELETED
  }

  private Naming() {}

  /**
   * Opens the live file that has a name.
   *
   * @throws NoSuchFileException if there is none
   */
  public static NamedFile open(Path sketch, boolean writable) throws IOException {
    NamedFile file = current(sketch, writable);
    if (Claims.isDeletion(file.claim())) {
      file.close();
      throw new NoSuchFileException(sketch.toString());
    }
    return file;
  }

  /** Looks at the live file that has a name, if there is one. The result is already closed. */
  public static Optional<NamedFile> peek(Path sketch) throws IOException {
    try (NamedFile file = open(sketch, false)) {
      return Optional.of(file);
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  /** As {@link #peek}, for the header. A damaged one counts as none. */
  public static Optional<Header> peekHeader(Path sketch) throws IOException {
    return peek(sketch).flatMap(NamedFile::readableHeader);
  }

  /** Gives a draft its sketch's name. Returns false if the guard refuses. */
  public static boolean publish(Draft draft, Guard guard) throws IOException {
    Path sketch = draft.sketch();
    Path path = draft.file().path();
    while (Files.exists(path)) {
      Outcome outcome = claim(sketch, draft.token(), guard);
      if (outcome == Outcome.REFUSED || (outcome == Outcome.VACANT && !guard.allows(null))) {
        return false;
      }
      if (outcome == Outcome.VACANT ? link(sketch, path) : finishOwnReplacement(draft)) {
        Descriptor.forceDirectoryOf(sketch);
        NameWatch.check(sketch);
        return true;
      }
    }
    if (!guard.allows(peek(sketch).orElse(null))) { // Then that is why the draft was removed.
      return false;
    }
    throw new FileSystemException(
        sketch.toString(), null, "the new file was removed before it could take this name");
  }

  /** Deletes the live file that has a name, if the guard allows. Returns whether this call did. */
  public static boolean delete(Path sketch, Guard guard) throws IOException {
    boolean deleted = false;
    while (Files.exists(sketch)) {
      try (Trash trash = Trash.create(sketch)) {
        Outcome outcome = claim(sketch, trash.token(), deleted ? Objects::isNull : guard);
        deleted |= outcome == Outcome.TOOK_LIVE;
        if (outcome == Outcome.VACANT
            || outcome == Outcome.REFUSED
            || Claims.isLockedDeletion(trash.token())
            || trash.take(sketch)) {
          break;
        }
      }
    }
    if (deleted) {
      Descriptor.forceDirectoryOf(sketch);
      NameWatch.check(sketch);
    }
    return deleted;
  }

  /**
   * Gives a file a vacant name, as {@code mv} would. It first finishes a replacement that is
   * pending, since a claim finds its draft by the name.
   */
  public static void move(Path sketch, Path vacant) throws IOException {
    settle(sketch);
    if (Files.exists(vacant)) {
      throw new FileAlreadyExistsException(vacant.toString());
    }
    Files.move(sketch, vacant, StandardCopyOption.ATOMIC_MOVE);
    Descriptor.forceDirectoryOf(vacant);
    NameWatch.check(sketch);
  }

  /**
   * Completes or withdraws a replacement that its maker has left unfinished, if there is one.
   * Returns where the sketch is now, which is still its draft if this user may not rename that.
   */
  static Optional<Path> settle(Path sketch) throws IOException {
    try (NamedFile file = current(sketch, true)) {
      return Optional.of(file.descriptor().path());
    } catch (NoSuchFileException nothingToSettle) {
      return Optional.empty();
    }
  }

  /** Takes a vacant name. A rename would overwrite the file of a racer. */
  private static boolean link(Path sketch, Path draft) throws IOException {
    try {
      Files.createLink(sketch, draft);
      return true;
    } catch (FileAlreadyExistsException | NoSuchFileException takenOrRemoved) {
      return false;
    }
  }

  /** Does step 3, and returns whether the draft has had the name, whoever renamed it. */
  private static boolean finishOwnReplacement(Draft draft) throws IOException {
    Descriptor file = draft.file();
    if (settle(draft.sketch()).equals(Optional.of(file.path()))) {
      Files.deleteIfExists(file.path());
      settle(draft.sketch()); // This withdraws the claim.
      if (!file.inode().isAt(draft.sketch())) {
        throw new AccessDeniedException(draft.sketch().toString(), null, "it cannot be replaced");
      }
    }
    // In this order, because the draft can lose the name only after it has been claimed in turn.
    return file.inode().isAt(draft.sketch())
        || file.readHeader().status(StatusWords.CLAIM) != Claims.LIVE;
  }

  /** Does step 2 on the file that has the name. */
  private static Outcome claim(Path sketch, long token, Guard guard) throws IOException {
    long stoppedDeletion = Claims.LIVE;
    while (true) {
      NamedFile found;
      try {
        found = current(sketch, true);
      } catch (NoSuchFileException absent) {
        return Outcome.VACANT;
      }
      try (NamedFile current = found) {
        long claim = current.claim();
        boolean deleted = Claims.isDeletion(claim);
        if (deleted && claim != stoppedDeletion) {
          Trash.remove(FileNames.trash(sketch, claim));
          // If the file still has the name now, its deleter cannot move it.
          stoppedDeletion = claim;
          continue;
        }
        current.requireIsOrWasSketch();
        Permissions.requireMayRemove(sketch);
        if (!current.descriptor().path().equals(sketch)) {
          throw new AccessDeniedException(
              sketch.toString(), null, "another user's replacement of it has not finished");
        }
        if (!guard.allows(deleted ? null : current)) {
          return Outcome.REFUSED;
        }
        if (Claims.isLockedDeletion(token) || Claims.isLockedDeletion(claim)) {
          lock(current);
        }
        if (current.changeClaim(token)) {
          if (Claims.isLockedDeletion(token)) {
            Trash.unlink(sketch, token);
          }
          return deleted ? Outcome.TOOK_DELETED : Outcome.TOOK_LIVE;
        }
      }
    }
  }

  /** Takes a file's lock until it is closed. It is free at once unless its holder is stopped. */
  private static void lock(NamedFile file) throws IOException {
    for (int waited = 0; !file.descriptor().tryLock(); waited += LOCK_POLL_MILLIS) {
      if (waited > Turn.PATIENCE_MILLIS) {
        throw new FileSystemException(
            file.name().toString(),
            null,
            "a process was stopped while it was changing this file on a full disk; resume or end it");
      }
      Uninterruptible.sleep(LOCK_POLL_MILLIS);
    }
  }

  /** Opens the file that has a name, or will have once a pending replacement is complete. */
  private static NamedFile current(Path sketch, boolean writable) throws IOException {
    long withoutDraft = Claims.LIVE;
    while (true) {
      NamedFile file = NamedFile.open(sketch, sketch, writable);
      long claim = file.claim();
      if (!Claims.isReplacement(claim) || (claim == withoutDraft && !writable)) {
        return file;
      }
      boolean vetoed = Claims.isConditional(claim) && !Seal.isUnwrittenCopy(file.bytes());
      if (vetoed && !writable) {
        return file;
      }
      Path draft = FileNames.draft(sketch, claim);
      try (file) {
        if (claim == withoutDraft) { // The file had the name after its draft was seen to be gone.
          file.changeClaim(Claims.LIVE);
        } else if (vetoed) {
          Files.deleteIfExists(draft);
        } else if (!writable || !tryRename(draft, sketch)) {
          return NamedFile.open(sketch, draft, writable);
        }
      } catch (NoSuchFileException draftIsGone) {
        // Either it has the name now, or it was lost.
      }
      withoutDraft = claim;
    }
  }

  /** Returns false if this user may not rename the draft, who can still use it where it is. */
  private static boolean tryRename(Path draft, Path sketch) throws NoSuchFileException {
    try {
      Files.move(draft, sketch, StandardCopyOption.ATOMIC_MOVE);
      return true;
    } catch (NoSuchFileException gone) {
      throw gone;
    } catch (IOException refused) {
      return false;
    }
  }
}
