package io.shmsketch.server.internal.net;

import io.shmsketch.store.FileAccess;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Who may use a store, as its directory shows. The same users may use the server's own files. */
public record StorePermissions(PosixFileAttributes directory) {
  public static StorePermissions of(Path directory) throws IOException {
    return new StorePermissions(Files.readAttributes(directory, PosixFileAttributes.class));
  }

  /** A directory that all may write, such as {@code /tmp}, says nothing of who shares a store. */
  public FileAccess access() {
    Set<PosixFilePermission> granted = directory.permissions();
    return granted.contains(PosixFilePermission.GROUP_WRITE)
            && !granted.contains(PosixFilePermission.OTHERS_WRITE)
        ? FileAccess.GROUP
        : FileAccess.OWNER;
  }

  /** Gives a file that this process has made the store's owner, group and access. */
  public void applyTo(Path file) throws IOException {
    PosixFileAttributeView view =
        Files.getFileAttributeView(file, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
    boolean shared = access() == FileAccess.GROUP;
    if (shared) {
      view.setGroup(directory.group());
    }
    Files.setPosixFilePermissions(
        file, PosixFilePermissions.fromString(shared ? "rw-rw----" : "rw-------"));
    try {
      view.setOwner(directory.owner());
    } catch (FileSystemException onlyRootMay) {
      // The file stays this user's, who can write the store.
    }
  }
}
