package io.shmsketch.store.internal.commit;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.WRITE;

import io.shmsketch.store.internal.naming.Permissions;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Makes one store the owner of a directory of commits, until it closes or its process dies. Nobody
 * waits for it.
 *
 * <p>Other processes are kept out by a file lock. POSIX drops that lock when its process closes any
 * descriptor of the file, so a second owner in this process must be refused before it opens one. A
 * system property does that, since every class loader sees it.
 */
final class OwnerLock implements AutoCloseable {
  private static final int READ_WRITE_BITS = 0666;

  /** A channel that is collected is closed, although the store's handles may still be in use. */
  private static final Set<OwnerLock> HELD = ConcurrentHashMap.newKeySet();

  private final String property;
  private @Nullable FileChannel channel;

  private OwnerLock(String property) {
    this.property = property;
  }

  static OwnerLock take(Path saved, int directoryMode) throws IOException {
    Object directory = Files.readAttributes(saved, BasicFileAttributes.class).fileKey();
    OwnerLock lock = new OwnerLock("io.shmsketch.store.owner." + directory);
    if (System.getProperties().putIfAbsent(lock.property, saved.toString()) != null) {
      throw taken(saved, "this process");
    }
    HELD.add(lock);
    try {
      Permissions permissions = Permissions.fresh(directoryMode & READ_WRITE_BITS, saved);
      Path file = createIfMissing(saved.resolve(".lock"), permissions);
      lock.channel = FileChannel.open(file, WRITE, NOFOLLOW_LINKS);
      if (lock.channel.tryLock() == null) {
        throw taken(saved, "another process");
      }
      return lock;
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  private static Path createIfMissing(Path file, Permissions permissions) throws IOException {
    try {
      permissions.applyTo(Files.createFile(file));
    } catch (FileAlreadyExistsException usual) {
      // An earlier owner made it.
    }
    return file;
  }

  private static IOException taken(Path saved, String owner) {
    return new FileSystemException(
        saved.toString(), null, owner + " has resumed this store, and has not closed it");
  }

  @Override
  public void close() {
    if (HELD.remove(this)) {
      CloseHelper.quietClose(channel);
      System.getProperties().remove(property);
    }
  }
}
