package io.shmsketch.store.internal.snapshot;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Ties a store to the directory of its snapshots, by a symbolic link in the store. Every process
 * that uses the store then restores from there and deletes there, however it opened the store.
 */
public final class SnapshotDirectory {
  private static final String LINK = ".snapshots";

  private SnapshotDirectory() {}

  public static void link(Path store, Path snapshots) throws IOException {
    if (Files.isSameFile(store, snapshots)) {
      throw new IllegalArgumentException("snapshots need a directory of their own: " + snapshots);
    }
    Path link = store.resolve(LINK);
    try {
      Files.createSymbolicLink(link, snapshots.toRealPath());
    } catch (FileAlreadyExistsException e) {
      if (!Files.exists(link) || !Files.isSameFile(link, snapshots)) {
        throw new FileSystemException(
            link.toString(),
            null,
            "the store keeps its snapshots elsewhere; remove this link to change that");
      }
    }
  }

  /** Returns a store's snapshot directory, if it has one. */
  public static Optional<Path> of(Path store) throws IOException {
    Path link = store.resolve(LINK);
    if (!Files.isSymbolicLink(link)) {
      return Optional.empty();
    }
    try {
      return Optional.of(link.toRealPath());
    } catch (NoSuchFileException unmounted) {
      throw new FileSystemException(
          link.toString(),
          null,
          "the store's snapshot directory is missing; bring it back, or remove this link");
    }
  }
}
