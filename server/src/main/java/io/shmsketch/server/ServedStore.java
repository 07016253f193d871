package io.shmsketch.server;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.shmsketch.Sketch;
import io.shmsketch.server.internal.dispatch.Failures;
import io.shmsketch.server.internal.net.StorePermissions;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A store that this server alone serves, which is what lets it keep deadlines in memory and make
 * transactions atomic. Only servers take the lock, and the kernel drops it when one dies.
 */
final class ServedStore implements AutoCloseable {
  private static final String LOCK_FILE = ".serve.lock";

  /** Closing a second descriptor of the lock file would drop this process's lock. */
  private static final Set<Path> SERVED_HERE = ConcurrentHashMap.newKeySet();

  final SketchStore store;
  final StorePermissions permissions;
  final OwnFile lockFile;

  private final Path directory;
  private final FileChannel lock;

  private ServedStore(Path directory, @Nullable Path snapshots) throws IOException {
    this.directory = directory;
    this.permissions = StorePermissions.of(directory);
    Path path = directory.resolve(LOCK_FILE);
    boolean isNew = !Files.exists(path);
    this.lock = FileChannel.open(path, CREATE, WRITE, NOFOLLOW_LINKS);
    try {
      if (isNew) {
        permissions.applyTo(path);
      }
      this.lockFile = OwnFile.at(path);
      if (lock.tryLock() == null) {
        throw servedAlready(directory);
      }
      this.store =
          snapshots == null
              ? SketchStore.open(directory, permissions.access())
              : SketchStore.openWithSnapshots(directory, snapshots, permissions.access());
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  static ServedStore open(Path directory, @Nullable Path snapshots) throws IOException {
    if (!Files.isDirectory(directory)) { // The store knows which permissions a new one should have.
      (snapshots == null
              ? SketchStore.open(directory)
              : SketchStore.openWithSnapshots(directory, snapshots))
          .close();
    }
    Path real = directory.toRealPath();
    if (!SERVED_HERE.add(real)) {
      throw servedAlready(directory);
    }
    try {
      return new ServedStore(real, snapshots);
    } catch (IOException | RuntimeException e) {
      SERVED_HERE.remove(real);
      throw e;
    }
  }

  /** Restores each sketch that has a snapshot and no file, so that no key seems to be absent. */
  void restoreMissing() throws IOException {
    for (String name : store.list()) {
      if (!Files.exists(store.pathOf(name))) {
        store.open(name, Sketch.class).close();
      }
    }
  }

  void checkpointOrWarn() {
    try {
      store.checkpoint();
    } catch (IOException | RuntimeException e) {
      Failures.warn(Failures.describe(e));
    }
  }

  @Override
  public void close() {
    CloseHelper.closeAll(store, lock, () -> SERVED_HERE.remove(directory));
  }

  private static IOException servedAlready(Path directory) {
    return new FileSystemException(directory.toString(), null, "another server is serving it");
  }
}
