package io.shmsketch.store.internal.commit;

import io.shmsketch.store.internal.mapping.Descriptor;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Marks a store as one that commits, by a symbolic link from it to the directory of its commits.
 * The next resume undoes every update that no commit holds, so only the store's owner may write.
 * That also holds while it has no owner.
 */
public final class CommitLink {
  private static final String LINK = ".commits";

  private CommitLink() {}

  /** Refuses a writer that is not the owner, if a sketch's file is in a store that commits. */
  public static void requireNoneBeside(Path sketch) throws IOException {
    requireNoneIn(Descriptor.directoryOf(sketch));
  }

  /** As {@link #requireNoneBeside}, for the store's directory. A saved commit is guarded too. */
  public static void requireNoneIn(Path store) throws IOException {
    if (existsIn(store) || Files.exists(store.resolve(Manifest.FILE))) {
      throw new FileSystemException(
          store.toString(),
          null,
          "this store is committed with a position, so only the process that resumes it may write; open it read-only");
    }
  }

  static boolean existsIn(Path store) {
    return Files.isSymbolicLink(store.resolve(LINK));
  }

  /** Makes the link, durably, or checks the one that is there. */
  static void create(Path store, Path saved) throws IOException {
    Path link = store.resolve(LINK);
    try {
      Files.createSymbolicLink(link, saved.toRealPath());
    } catch (FileAlreadyExistsException e) {
      requireLeadsTo(store, saved);
    }
    Descriptor.forceDirectoryOf(link);
  }

  static void requireLeadsTo(Path store, Path saved) throws IOException {
    Path link = store.resolve(LINK);
    if (!Files.exists(link) || !Files.isSameFile(link, saved)) {
      throw new FileSystemException(
          store.toString(),
          null,
          "this store's commits are in %s, not in %s; if you have moved them, remove this directory"
              .formatted(Files.readSymbolicLink(link), saved));
    }
  }
}
