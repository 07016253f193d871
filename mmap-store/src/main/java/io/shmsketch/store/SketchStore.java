package io.shmsketch.store;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.internal.type.Spec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.agrona.concurrent.Agent;
import org.jspecify.annotations.Nullable;

/**
 * A directory of sketches that any number of processes share. The sketch {@code NAME} is the file
 * {@code NAME.sketch}. Thread-safe.
 *
 * <p>The store owns its handles. Opening a name again returns the same handle, and closing the
 * store closes them all. A handle whose sketch was replaced or deleted refuses updates, and is
 * closed a minute after this store notices. Before Java 22 its file then stays mapped, and keeps
 * its space, until the next garbage collection.
 */
public final class SketchStore implements AutoCloseable {
  private final Path directory;
  private final FileAccess access;
  private final boolean readOnly;
  private final OpenHandles handles = new OpenHandles();

  private SketchStore(Path directory, FileAccess access, boolean readOnly) {
    this.directory = directory;
    this.access = access;
    this.readOnly = readOnly;
  }

  /** Opens a store, creating the directory if need be. New files are private to their owner. */
  public static SketchStore open(Path directory) throws IOException {
    return open(directory, FileAccess.OWNER);
  }

  /** Opens a store, creating the directory if need be. New files get the given access. */
  public static SketchStore open(Path directory, FileAccess access) throws IOException {
    access.createDirectory(directory);
    Sweeper.sweepDirectory(directory);
    return new SketchStore(directory, access, false);
  }

  /** Opens a store that needs only read permission, changes no byte, and sees live writers. */
  public static SketchStore openReadOnly(Path directory) throws IOException {
    if (!Files.readAttributes(directory, BasicFileAttributes.class).isDirectory()) {
      throw new NotDirectoryException(directory.toString());
    }
    return new SketchStore(directory, FileAccess.OWNER, true);
  }

  /**
   * Opens a store, typically on tmpfs, that {@link #checkpoint} copies to {@code snapshots}. A
   * sketch that is missing or torn is restored from there when it is opened, and {@link
   * Sketch#snapshotTime} says from when. The directory remembers this for all its users.
   */
  public static SketchStore openWithSnapshots(Path directory, Path snapshots) throws IOException {
    return openWithSnapshots(directory, snapshots, FileAccess.OWNER);
  }

  /** As {@link #openWithSnapshots(Path, Path)}. New files get the given access. */
  public static SketchStore openWithSnapshots(Path directory, Path snapshots, FileAccess access)
      throws IOException {
    access.createDirectory(snapshots);
    SketchStore store = open(directory, access);
    Snapshots.link(directory, snapshots);
    return store;
  }

  /** See {@link SketchFile#openOrCreate}. A read-only store only opens. */
  public <T extends Sketch> T openOrCreate(String name, SketchSpec<T> spec) throws IOException {
    Spec<T> wanted = (Spec<T>) spec;
    return handle(name, wanted.layout().type().handleClass(), wanted);
  }

  /** See {@link SketchFile#open}. */
  public <T extends Sketch> T open(String name, Class<T> type) throws IOException {
    return handle(name, type, null);
  }

  /**
   * Returns a supplier of the sketch that follows replacement. Call it for each operation: it costs
   * a few loads and no garbage until the sketch is replaced. While the sketch is deleted it throws
   * {@link UncheckedIOException}.
   */
  public <T extends Sketch> Supplier<T> follow(String name, Class<T> type) throws IOException {
    return new Follower<>(this, name, type);
  }

  /** Returns the names of the sketches in order, including those that opening would restore. */
  public List<String> list() throws IOException {
    handles.requireOpen();
    Set<String> names = namesIn(directory);
    Optional<Path> snapshots = readOnly ? Optional.empty() : Snapshots.directoryOf(directory);
    if (snapshots.isPresent()) {
      for (String name : namesIn(snapshots.get())) {
        if (!names.contains(name)
            && snapshotsOf(name, snapshots.get()).restorableId().isPresent()) {
          names.add(name);
        }
      }
    }
    return List.copyOf(names);
  }

  /** See {@link SketchFile#replace(Sketch)}. */
  public void replace(String name, Sketch source) throws IOException {
    writable(name).replace(source);
    handles.releaseRetired();
  }

  /** See {@link SketchFile#replace(SketchSpec, Consumer)}. */
  public <T extends Sketch> void replace(
      String name, SketchSpec<T> spec, Consumer<? super T> builder) throws IOException {
    writable(name).replace(spec, builder);
    handles.releaseRetired();
  }

  /** See {@link SketchFile#delete}. */
  public boolean delete(String name) throws IOException {
    boolean deleted = writable(name).delete();
    handles.releaseRetired();
    return deleted;
  }

  /** Writes a snapshot to {@code target}. See {@link SketchFile#writeSnapshotOf}. */
  public void snapshot(String name, Path target) throws IOException {
    SketchFile.at(target, access).writeSnapshotOf(open(name, Sketch.class));
  }

  /** Calls {@link Sketch#flush} on every sketch that this store has open. */
  public void flush() throws IOException {
    for (Sketch sketch : handles.all()) {
      if (sketch.isLive()) {
        sketch.flush();
      }
    }
  }

  /** Calls {@link Sketch#preTouch} on every sketch that this store has open. */
  public void preTouch() {
    handles.all().stream().filter(Sketch::isLive).forEach(Sketch::preTouch);
  }

  /**
   * Makes every sketch in the directory durable: by a snapshot if the store has a snapshot
   * directory, and otherwise by a flush. It tries them all before it reports a failure.
   */
  public void checkpoint() throws IOException {
    requireWritable();
    handles.releaseRetired();
    Optional<Path> snapshots = Snapshots.directoryOf(directory);
    IOException failure = null;
    for (String name : namesIn(directory)) {
      try {
        Sketch sketch = open(name, Sketch.class);
        if (snapshots.isPresent()) {
          snapshotsOf(name, snapshots.get()).save(sketch, access);
        } else {
          sketch.flush();
        }
      } catch (IOException | UncheckedIOException | IllegalStateException e) {
        if (failure == null) {
          failure = new IOException("cannot checkpoint " + name + ": " + e.getMessage(), e);
        } else {
          failure.addSuppressed(e);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  /**
   * Returns an agent that calls {@link #checkpoint} every {@code period} and throws its failures.
   */
  public Agent checkpointAgent(Duration period) {
    requireWritable();
    return new CheckpointAgent(this, period);
  }

  /** Closes every handle. See {@link Sketch#close}. */
  @Override
  public void close() {
    handles.close();
  }

  private <T extends Sketch> T handle(String name, Class<T> type, @Nullable Spec<T> wanted)
      throws IOException {
    Path path = FileNames.sketch(directory, name);
    while (true) {
      Sketch known = handles.get(name);
      if (known != null && known.isLive() && hasName(known, path)) {
        Spec<?> existing = (Spec<?>) known.spec();
        if (wanted != null) {
          wanted.requireOpens(existing);
        }
        existing.requireHandle(type);
        return type.cast(known);
      }
      T opened = openFile(SketchFile.at(path, access), type, wanted);
      if (handles.swap(name, known, opened)) {
        return opened;
      }
      opened.close();
    }
  }

  private <T extends Sketch> T openFile(SketchFile file, Class<T> type, @Nullable Spec<T> wanted)
      throws IOException {
    if (readOnly) {
      return file.openReadOnly(type, wanted);
    }
    return wanted == null ? file.open(type) : file.openOrCreate(wanted);
  }

  /** False if somebody removed or renamed the file by hand, which retires nothing. */
  private static boolean hasName(Sketch handle, Path path) throws IOException {
    return Names.header(path)
        .map(Header::identity)
        .equals(Optional.of(SketchCopies.identityOf(handle)));
  }

  private Snapshots snapshotsOf(String name, Path snapshots) {
    return new Snapshots(FileNames.sketch(directory, name), FileNames.sketch(snapshots, name));
  }

  private SketchFile writable(String name) {
    requireWritable();
    return SketchFile.at(FileNames.sketch(directory, name), access);
  }

  private void requireWritable() {
    handles.requireOpen();
    if (readOnly) {
      throw new UnsupportedOperationException("the store is open read-only");
    }
  }

  private static Set<String> namesIn(Path directory) throws IOException {
    Set<String> names = new TreeSet<>();
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(directory, "*" + FileNames.SUFFIX)) {
      for (Path file : files) {
        String fileName = String.valueOf(file.getFileName());
        String name = fileName.substring(0, fileName.length() - FileNames.SUFFIX.length());
        if (FileNames.isValid(name) && Files.isRegularFile(file) && !isDeleted(file)) {
          names.add(name);
        }
      }
    }
    return names;
  }

  private static boolean isDeleted(Path file) {
    try {
      return Names.header(file).isEmpty();
    } catch (IOException unreadable) { // listed, so that opening it can say what is wrong
      return false;
    }
  }
}
