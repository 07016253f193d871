package io.shmsketch.store;

import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.type.Header;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * Changes which file has a name, with no lock, such that a file is always retired before it loses
 * its name. The {@link Claims claim word} in the file that has the name decides every race.
 *
 * <p>To replace: (1) finish a draft; (2) set the old file's claim to the draft's token, which is
 * the moment of replacement; (3) rename the draft. Whoever meets the claim does step 3 too, so a
 * kill after step 2 strands nobody. A rename consumes its source, so a late one does nothing.
 *
 * <p>To delete: (1) make a directory, the grave; (2) set the claim to its token, which is the
 * moment of deletion; (3) move the file into the grave; (4) remove both. A plain unlink by a
 * process that was stopped could hit a newer file. Instead, whoever wants the name removes the
 * empty grave first, after which the late move fails.
 */
final class Names {
  /** Decides whether the live file that has a name may be replaced or deleted. */
  interface Guard {
    boolean allows(MappedFile current) throws IOException;
  }

  private interface Opener {
    MappedFile open(Path file) throws IOException;
  }

  private Names() {}

  /** Maps the live file that has a name. */
  static MappedFile open(Path sketch, Mapping.Use use) throws IOException {
    return requireLive(sketch, current(sketch, use, file -> MappedFile.open(sketch, file, use)));
  }

  /** Returns the header of the live file that has a name, if there is one. Writes nothing. */
  static Optional<Header> header(Path sketch) throws IOException {
    try (MappedFile file = requireLive(sketch, currentHeader(sketch, Mapping.Use.CONFINED_READ))) {
      return Optional.of(file.header());
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  /** Gives a draft the name, unless a live file has it and the guard refuses. */
  static boolean publish(Path sketch, Draft draft, Guard guard) throws IOException {
    while (true) {
      switch (claim(sketch, draft.token(), guard)) {
        case REFUSED -> {
          return false;
        }
        case VACANT -> {
          if (draft.linkAs(sketch)) {
            return true;
          }
        }
        case TOOK_LIVE, TOOK_DELETED -> {
          draft.keep();
          finishReplacement(sketch, draft.token());
          Draft.forceDirectoryOf(sketch);
          Sweeper.sweep(sketch);
          return true;
        }
      }
    }
  }

  /** Returns whether this call deleted a live file. */
  static boolean delete(Path sketch, Guard guard) throws IOException {
    boolean deleted = false;
    while (Files.exists(sketch)) {
      long token = Claims.newDeletion();
      Path grave = Files.createDirectory(FileNames.temporary(sketch, token, FileNames.GRAVE));
      try {
        Outcome outcome = claim(sketch, token, deleted ? newer -> false : guard);
        deleted |= outcome == Outcome.TOOK_LIVE;
        if (outcome == Outcome.VACANT || outcome == Outcome.REFUSED) {
          break;
        }
        if (move(sketch, corpse(grave))) {
          Draft.forceDirectoryOf(sketch);
          break;
        }
      } finally {
        removeGrave(grave);
      }
    }
    Sweeper.sweep(sketch);
    return deleted;
  }

  /** Completes a replacement, if its maker died before step 3. */
  static void settle(Path sketch) throws IOException {
    try {
      currentHeader(sketch, Mapping.Use.CONFINED_WRITE).close();
    } catch (NoSuchFileException | SketchFormatException nothingToSettle) {
      // No claim can name a draft.
    }
  }

  static void removeGrave(Path grave) throws IOException {
    try {
      Files.deleteIfExists(grave);
    } catch (DirectoryNotEmptyException occupied) { // only one file ever moves in
      Files.deleteIfExists(corpse(grave));
      Files.deleteIfExists(grave);
    }
  }

  private enum Outcome {
    VACANT,
    REFUSED,
    TOOK_LIVE,
    TOOK_DELETED
  }

  private static Outcome claim(Path sketch, long token, Guard guard) throws IOException {
    long fenced = Claims.LIVE;
    while (true) {
      MappedFile found;
      try {
        found = currentHeader(sketch, Mapping.Use.CONFINED_WRITE);
      } catch (NoSuchFileException absent) {
        return Outcome.VACANT;
      }
      try (MappedFile current = found) {
        long claim = current.claim();
        if (claim == Claims.LIVE) {
          if (!guard.allows(current)) {
            return Outcome.REFUSED;
          }
          if (current.changeClaim(claim, token)) {
            return Outcome.TOOK_LIVE;
          }
        } else if (claim == fenced) { // it still had the name after its deleter was fenced out
          if (current.changeClaim(claim, token)) {
            return Outcome.TOOK_DELETED;
          }
        } else if (Claims.isDeletion(claim)) {
          removeGrave(FileNames.temporary(sketch, claim, FileNames.GRAVE));
          fenced = claim;
        }
      }
    }
  }

  private static MappedFile currentHeader(Path sketch, Mapping.Use use) throws IOException {
    return current(sketch, use, file -> MappedFile.openHeader(sketch, file, use));
  }

  /** Opens the file that has a name, or will have once a pending replacement completes. */
  private static MappedFile current(Path sketch, Mapping.Use use, Opener opener)
      throws IOException {
    long draftless = Claims.LIVE;
    while (true) {
      MappedFile file = opener.open(sketch);
      long claim = file.claim();
      if (!Claims.isReplacement(claim)) {
        return file;
      }
      if (claim == draftless) { // a copy or a machine crash kept the claim and lost the draft
        if (!use.readOnly) {
          file.changeClaim(claim, Claims.LIVE);
        }
        return file;
      }
      file.close();
      draftless = claim;
      if (!use.readOnly) {
        finishReplacement(sketch, claim);
        continue;
      }
      try {
        return opener.open(FileNames.temporary(sketch, claim, FileNames.DRAFT));
      } catch (NoSuchFileException renamedMeanwhile) {
        // It has the name now.
      }
    }
  }

  private static MappedFile requireLive(Path sketch, MappedFile file) throws NoSuchFileException {
    if (Claims.isDeletion(file.claim())) {
      file.close();
      throw new NoSuchFileException(sketch.toString());
    }
    return file;
  }

  private static void finishReplacement(Path sketch, long token) throws IOException {
    move(FileNames.temporary(sketch, token, FileNames.DRAFT), sketch);
  }

  private static boolean move(Path from, Path to) throws IOException {
    try {
      Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
      return true;
    } catch (NoSuchFileException overtaken) {
      return false;
    }
  }

  private static Path corpse(Path grave) {
    return grave.resolve("file");
  }
}
