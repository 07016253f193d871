package io.shmsketch.store;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;

/** Who may use the files that a store creates. Everyone who can write a file is trusted. */
public enum FileAccess {
  /** Only their owner. */
  OWNER("rw-------", "rwx------"),
  /** Their owner and their group. */
  GROUP("rw-rw----", "rwxrwx---");

  private final String fileMode;
  private final String directoryMode;

  FileAccess(String fileMode, String directoryMode) {
    this.fileMode = fileMode;
    this.directoryMode = directoryMode;
  }

  /**
   * Gives a new file the group and permissions of {@code model}, or this access if it is absent.
   */
  void grant(Path file, Path model) throws IOException {
    PosixFileAttributes wanted;
    try {
      wanted = Files.readAttributes(model, PosixFileAttributes.class);
    } catch (NoSuchFileException absent) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(fileMode));
      return;
    }
    Set<PosixFilePermission> permissions = new HashSet<>(wanted.permissions());
    permissions.add(PosixFilePermission.OWNER_WRITE);
    try {
      Files.getFileAttributeView(file, PosixFileAttributeView.class).setGroup(wanted.group());
    } catch (FileSystemException notAMember) { // then our own group must not inherit the rights
      permissions.remove(PosixFilePermission.GROUP_READ);
      permissions.remove(PosixFilePermission.GROUP_WRITE);
    }
    Files.setPosixFilePermissions(file, permissions);
  }

  /** Creates a directory and its parents, unless it exists. */
  void createDirectory(Path directory) throws IOException {
    if (Files.isDirectory(directory)) {
      return;
    }
    if (Files.exists(directory) && !Files.isDirectory(directory)) {
      throw new FileSystemException(directory.toString(), null, "not a directory");
    }
    Set<PosixFilePermission> permissions = PosixFilePermissions.fromString(directoryMode);
    createDirectory(FileNames.directoryOf(directory));
    try {
      Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(permissions));
      Files.setPosixFilePermissions(directory, permissions); // whatever the umask
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(directory)) {
        throw e;
      }
    }
  }
}
