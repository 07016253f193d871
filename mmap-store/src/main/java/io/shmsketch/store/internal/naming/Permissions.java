package io.shmsketch.store.internal.naming;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.shmsketch.store.internal.mapping.Descriptor;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The owner, group and mode to give a file, whatever the umask. A file that one user makes in
 * another's store must not lock that user out, so these are taken from a model where there is one.
 *
 * @param owner a user id, or {@link #UNCHANGED}
 * @param group a group id, or {@link #UNCHANGED}
 */
public record Permissions(int owner, int group, int mode) {
  private static final int UNCHANGED = -1;
  private static final int ROOT = 0;
  private static final int ALL_BITS = 07777;
  private static final int SET_GROUP = 02000;
  private static final int STICKY = 01000;
  private static final int READ_WRITE_BITS = 0666;
  private static final int OWNER_WRITE = 0200;
  private static final int GROUP_BITS = 0070;

  /** The user that this process runs as, where the system says. */
  private static final int SELF = readSelf();

  /** Returns the permissions of a file, if it exists. Its owner may always write the next one. */
  public static Optional<Permissions> of(Path model) throws IOException {
    try {
      return Optional.of(require(model));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  /** As {@link #of}, for a file that must exist. */
  public static Permissions require(Path model) throws IOException {
    Map<String, Object> attributes = Files.readAttributes(model, "unix:uid,gid,mode");
    return new Permissions(
        (Integer) Objects.requireNonNull(attributes.get("uid")),
        (Integer) Objects.requireNonNull(attributes.get("gid")),
        ((Integer) Objects.requireNonNull(attributes.get("mode")) & ALL_BITS) | OWNER_WRITE);
  }

  /**
   * Returns the permissions for a file that has no predecessor. Root gives it to the user who owns
   * {@code related}, unless that is a directory that everybody shares.
   */
  public static Permissions fresh(int mode, Path related) throws IOException {
    return of(related)
        .filter(model -> SELF == ROOT && model.owner != ROOT && (model.mode & STICKY) == 0)
        .map(model -> new Permissions(model.owner, model.group, mode))
        .orElse(new Permissions(UNCHANGED, UNCHANGED, mode));
  }

  /** Returns the permissions for a file that all who may write in a directory must be able to. */
  public static Permissions ofFilesIn(Path directory) throws IOException {
    Permissions shared = require(directory);
    return new Permissions(shared.owner, shared.group, shared.mode & READ_WRITE_BITS);
  }

  /** Creates a directory and its parents, unless it exists. See {@link #fresh}. */
  public static void createDirectory(Path directory, int mode, @Nullable Path related)
      throws IOException {
    if (Files.isDirectory(directory)) {
      return;
    }
    Path parent = Descriptor.directoryOf(directory);
    createDirectory(parent, mode, related);
    try {
      Files.createDirectory(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (FileAlreadyExistsException e) {
      if (Files.isDirectory(directory)) {
        return;
      }
      throw new FileSystemException(directory.toString(), null, "not a directory");
    }
    int inherited = require(directory).mode & SET_GROUP;
    fresh(mode | inherited, Objects.requireNonNullElse(related, parent)).applyTo(directory);
  }

  /**
   * Checks that this process may take a file's name, before it retires the file. In a sticky
   * directory a user may be able to write a file and still not rename it.
   */
  public static void requireMayRemove(Path file) throws IOException {
    Permissions directory = require(Descriptor.directoryOf(file));
    if ((directory.mode & STICKY) != 0
        && SELF > ROOT
        && directory.owner != SELF
        && of(file).filter(found -> found.owner != SELF).isPresent()) {
      throw new AccessDeniedException(
          file.toString(), null, "in a sticky directory only its owner may replace or delete it");
    }
  }

  /** Returns these permissions with another owner. */
  Permissions ownedAs(Permissions other) {
    return new Permissions(other.owner, group, mode);
  }

  /**
   * Applies what this process is allowed to. Another user may own the directory, so no link is
   * followed.
   */
  public void applyTo(Path file) throws IOException {
    // The group that the file keeps must not inherit another's rights.
    int allowed = trySet(file, "unix:gid", group) ? mode : mode & ~GROUP_BITS;
    Files.setAttribute(file, "unix:mode", allowed, NOFOLLOW_LINKS);
    trySet(file, "unix:uid", owner);
  }

  private static boolean trySet(Path file, String attribute, int id) throws IOException {
    try {
      if (id != UNCHANGED) {
        Files.setAttribute(file, attribute, id, NOFOLLOW_LINKS);
      }
      return true;
    } catch (FileSystemException notAllowed) {
      return false;
    }
  }

  private static int readSelf() {
    try {
      return require(Path.of("/proc/self")).owner;
    } catch (IOException hidden) {
      return UNCHANGED;
    }
  }
}
