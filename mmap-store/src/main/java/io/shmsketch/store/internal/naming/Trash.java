package io.shmsketch.store.internal.naming;

import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Descriptor;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The directory through which a file is deleted. {@link Naming} says why there is one. */
final class Trash implements Closeable {
  private static final String CONTENT = "file";

  private final long token;
  private final Path directory;

  private Trash(long token, Path directory) {
    this.token = token;
    this.directory = directory;
  }

  static Trash create(Path sketch) throws IOException {
    long token = Claims.newDeletion();
    Path directory = FileNames.trash(sketch, token);
    Path parent = Descriptor.directoryOf(sketch);
    try {
      Files.createDirectory(directory);
    } catch (FileSystemException e) {
      if (!Files.isWritable(parent)) {
        throw new AccessDeniedException(parent.toString(), null, "no permission to delete files");
      }
      return new Trash(Claims.newLockedDeletion(), directory); // The disk is too full.
    }
    try {
      // Whoever may delete the file must be able to clear up after a kill here.
      Permissions shared = Permissions.require(parent);
      shared.ownedAs(Permissions.of(sketch).orElse(shared)).applyTo(directory);
    } catch (NoSuchFileException swept) {
      // The move will fail, and the delete will start again.
    }
    return new Trash(token, directory);
  }

  /** Removes a trash, and the one file that may have been moved into it. */
  static void remove(Path directory) throws IOException {
    try {
      Files.deleteIfExists(directory);
    } catch (DirectoryNotEmptyException occupied) {
      Files.deleteIfExists(directory.resolve(CONTENT));
      Files.deleteIfExists(directory);
    }
  }

  long token() {
    return token;
  }

  /** Takes the name from the file that this token claims. Returns false if it was overtaken. */
  boolean take(Path sketch) throws IOException {
    try {
      Files.move(sketch, directory.resolve(CONTENT), StandardCopyOption.ATOMIC_MOVE);
      return true;
    } catch (NoSuchFileException overtaken) {
      return false;
    } catch (IOException refused) {
      withdrawClaim(sketch, token);
      throw refused;
    }
  }

  /** As {@link #take}, for a deleter that has no trash and holds the file's lock. */
  static void unlink(Path sketch, long token) throws IOException {
    try {
      Files.deleteIfExists(sketch);
    } catch (IOException refused) {
      withdrawClaim(sketch, token);
      throw refused;
    }
  }

  private static void withdrawClaim(Path sketch, long token) throws IOException {
    try (NamedFile file = NamedFile.open(sketch, sketch, true)) {
      if (file.claim() == token) {
        file.changeClaim(Claims.LIVE);
      }
    }
  }

  @Override
  public void close() throws IOException {
    remove(directory);
  }
}
