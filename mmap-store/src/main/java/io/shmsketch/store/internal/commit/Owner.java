package io.shmsketch.store.internal.commit;

import io.shmsketch.Sketch;
import io.shmsketch.store.internal.handles.OpenHandles;
import io.shmsketch.store.internal.handles.Opened;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.store.internal.naming.Permissions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The one writer of a store that commits. A commit is a {@link Generation}, which is made twice.
 *
 * <ol>
 *   <li>The caller copies every sketch into the {@link Stage}, beside the live files and so in
 *       memory, and publishes that by a rename. A kill before the rename leaves the commit before,
 *       and from then on no kill can lose this one.
 *   <li>The {@link Saver} copies it to the disk, forces each file, renames the directory, and
 *       forces that name. Until then a power loss or a lost tmpfs leaves an earlier commit.
 *   <li>Only now are the older commit on the disk and the staged copy removed, and the caller told.
 * </ol>
 *
 * {@link Resumption} finds the newest that is whole. The model is {@code resume.pml}.
 */
public final class Owner implements Closeable {
  private final Path live;
  private final int directoryMode;
  private final OwnerLock lock;
  private final Stage stage;
  private final Saver saver;

  /** The sketches that must exist. Had one been removed by hand, a commit would lose its keys. */
  private final Set<String> expected = ConcurrentHashMap.newKeySet();

  private volatile Manifest last;
  private long lastNumber;
  private boolean closed;

  private Owner(Path live, Path saved, int directoryMode, OwnerLock lock) throws IOException {
    this.live = live;
    this.directoryMode = directoryMode;
    this.lock = lock;
    this.stage = Stage.of(live);
    this.saver = new Saver(stage, saved);
    Generation resumed = new Resumption(live, saved, directoryMode).run();
    this.last = resumed.manifest();
    this.lastNumber = resumed.number();
    expected.addAll(last.names());
    if (!resumed.parent().equals(saved)) {
      var unused = saver.add(resumed);
      saver.saveInBackground();
    }
  }

  /** Takes a store over, and puts it back to its last commit. */
  public static Owner resume(Path live, Path saved, int directoryMode) throws IOException {
    Permissions.createDirectory(saved, directoryMode, null);
    Permissions.createDirectory(live, directoryMode, saved);
    if (Files.isSameFile(live, saved)) {
      throw new IllegalArgumentException("commits need a directory of their own: " + saved);
    }
    OwnerLock lock = OwnerLock.take(saved, directoryMode);
    try {
      return new Owner(live, saved.toRealPath(), directoryMode, lock);
    } catch (IOException | RuntimeException | Error e) {
      lock.close();
      throw e;
    }
  }

  public byte[] position() {
    return last.position().clone();
  }

  /** Opens a sketch for the owner, unless that would put an empty one in a lost one's place. */
  public <T extends Sketch> Opened<T> open(String name, OpenHandles.Opener<T> opener)
      throws IOException {
    if (expected.contains(name) && !Files.exists(FileNames.sketch(live, name))) {
      throw removedByHand(FileNames.sketch(live, name));
    }
    Opened<T> opened = opener.open();
    expected.add(name);
    return opened;
  }

  /** Notes that the owner is about to delete a sketch. */
  public void forget(String name) {
    expected.remove(name);
  }

  /** Gives the files of the store's sketches, by name. */
  public interface Listing {
    Map<String, Path> list() throws IOException;
  }

  /** Stages a commit, and returns a future that completes when it is durable. */
  public CompletableFuture<Void> commit(byte[] position, Listing files, OpenHandles handles)
      throws IOException {
    boolean diskHasFailed = saver.hasFailed();
    CompletableFuture<Void> durable = stage(position.clone(), files, handles);
    if (diskHasFailed) { // So a caller who ignores the futures is told too.
      saver.saveNow();
    } else {
      saver.saveInBackground();
    }
    return durable;
  }

  private synchronized CompletableFuture<Void> stage(
      byte[] position, Listing listing, OpenHandles handles) throws IOException {
    if (closed) {
      throw new IllegalStateException("the store is closed");
    }
    if (!CommitLink.existsIn(live)) {
      throw removedByHand(live);
    }
    Map<String, Path> files = listing.list();
    for (String name : expected) {
      if (!files.containsKey(name)) {
        throw removedByHand(FileNames.sketch(live, name));
      }
    }
    Manifest next = new Manifest(position, System.currentTimeMillis(), List.copyOf(files.keySet()));
    // Owners may take turns with a live directory each. Numbers that follow the clock keep what one
    // of them left staged from outranking what the next has committed since.
    Generation staged = stage.generation(Math.max(lastNumber + 1, next.timeMillis()));
    try {
      staged.create(directoryMode, directory -> copyAll(files, handles, next, directory));
    } catch (IOException e) {
      throw new IOException("cannot commit " + live + ": " + e.getMessage(), e);
    }
    last = next;
    lastNumber = staged.number();
    expected.addAll(next.names());
    return saver.add(staged);
  }

  private static void copyAll(
      Map<String, Path> files, OpenHandles handles, Manifest manifest, Path directory)
      throws IOException {
    Map<Path, Sketch> open = new HashMap<>(); // Their pages are mapped already, which saves time.
    for (Map.Entry<Opened<?>, Path> handle : handles.all().entrySet()) {
      if (handle.getKey().file().inode().isAt(handle.getValue())) {
        open.put(handle.getValue(), handle.getKey().sketch());
      }
    }
    for (Path file : files.values()) {
      Path copy = directory.resolve(file.getFileName());
      Sketch held = open.get(file);
      if (held != null) {
        ExactCopies.save(held, copy, manifest.timeMillis(), Permissions.require(file));
      } else {
        try (Opened<Sketch> source = Opened.open(file, MapMode.CONFINED_READ, Sketch.class, null)) {
          ExactCopies.save(source.sketch(), copy, manifest.timeMillis(), Permissions.require(file));
        }
      }
    }
    manifest.write(directory.resolve(Manifest.FILE));
  }

  private static IOException removedByHand(Path file) {
    return new FileSystemException(
        file.toString(),
        null,
        "it was removed while its store was in use; close the store, and resume it from its last commit");
  }

  /** Waits until the last commit is durable, and gives the store up. Its handles must be closed. */
  @Override
  public void close() throws IOException {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    try {
      saver.finish();
    } finally {
      lock.close();
    }
  }
}
