package io.shmsketch.store.internal.legacy;

import io.shmsketch.Sketch;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Inode;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.store.internal.naming.Turn;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Replaces a file of an old layout by a copy in the newest, before its first writer gets it. Nobody
 * writes an old layout, so this is an ordinary replacement: a kill or a full disk leaves the old
 * file as it was.
 */
public final class Migration {
  /** Makes a read-only handle on an open file. */
  public interface Reader {
    Sketch attach(NamedFile file) throws IOException;
  }

  private Migration() {}

  /**
   * Migrates the file that has a name, unless somebody else does. The caller then opens the name.
   */
  public static void run(Path name, Reader reader) throws IOException {
    try (Turn turn = Turn.take(name);
        NamedFile old = Naming.open(name, true)) {
      Header header = old.header();
      if (!header.isOutdated()) {
        return;
      }
      Permissions.requireMayRemove(name);
      Inode inode = old.descriptor().inode();
      try (Sketch source = reader.attach(old);
          Draft draft = Draft.create(name, Permissions.require(name), Claims::newRebuild)) {
        if (SketchCopies.memoryOf(source).backing().hasLiveWriter()) {
          throw new FileSystemException(
              name.toString(),
              null,
              "a process of an earlier release is writing it; stop that process, so that the file"
                  + " can be given its new layout");
        }
        draft.copy(source, header.identity(), true);
        if (Naming.publish(draft, now -> now != null && now.descriptor().inode().equals(inode))) {
          LayerFiles.removeAllOf(name, Optional.of(header));
        }
      }
    }
  }
}
