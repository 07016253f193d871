package io.shmsketch.store.internal.snapshot;

import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.Inode;
import io.shmsketch.store.internal.mapping.RawPaths;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the file that a restore displaces, since it may hold updates that the snapshot lacks. As a
 * guard, it gives that file a second name just before the file is retired.
 */
final class SetAside implements Naming.Guard {
  private final String reason;
  private @Nullable Path kept;

  /** The second name will be the first, then this reason, and then the file's inode number. */
  SetAside(String reason) {
    this.reason = reason;
  }

  /** Returns where the displaced file is, if there was one. */
  Optional<Path> kept() {
    return Optional.ofNullable(kept);
  }

  /** Returns false only if another file has taken the name meanwhile. */
  @Override
  public boolean allows(@Nullable NamedFile current) throws IOException {
    if (current == null) {
      return true;
    }
    Path live = current.name();
    Inode inode = current.descriptor().inode();
    Path aside =
        FileNames.sibling(live, RawPaths.nameOf(live) + "." + reason + "-" + inode.number());
    try {
      Files.createLink(aside, live);
    } catch (FileAlreadyExistsException taken) {
      if (!inode.isAt(aside)) {
        throw taken;
      }
    } catch (NoSuchFileException deleted) {
      return false;
    }
    if (!inode.isAt(aside)) {
      Files.deleteIfExists(aside);
      return false;
    }
    Descriptor.forceDirectoryOf(aside);
    kept = aside;
    return true;
  }
}
