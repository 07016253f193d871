package io.shmsketch.store;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.internal.commit.CommitLink;
import io.shmsketch.store.internal.commit.Owner;
import io.shmsketch.store.internal.commit.Stage;
import io.shmsketch.store.internal.handles.OpenHandles;
import io.shmsketch.store.internal.handles.Opened;
import io.shmsketch.store.internal.legacy.LayerFiles;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.NameWatch;
import io.shmsketch.store.internal.mapping.Preloader;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.store.internal.naming.Sweeper;
import io.shmsketch.store.internal.snapshot.Checkpoint;
import io.shmsketch.store.internal.snapshot.Failures;
import io.shmsketch.store.internal.snapshot.SavedSketch;
import io.shmsketch.store.internal.snapshot.SnapshotDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.agrona.concurrent.Agent;
import org.jspecify.annotations.Nullable;

/**
 * A directory of sketches that any number of processes share. The sketch {@code NAME} is the file
 * {@code NAME.sketch}. Thread-safe.
 *
 * <p>Opening a name again returns the same handle. It stays open until each of those opens has had
 * its close, or the store is closed. It goes on working when its sketch is resized or compacted. A
 * handle whose sketch was replaced or deleted answers queries and refuses updates, and is closed a
 * minute later. If a file is removed by hand, its handle refuses updates within two seconds.
 */
public final class SketchStore implements AutoCloseable {
  private static final int MAX_POSITION_BYTES = 1 << 20;

  private final Path directory;
  private final FileAccess access;
  private final boolean readOnly;
  private final OpenHandles handles = new OpenHandles();

  /** Where the caller asked for snapshots, which holds even if the directory's link is removed. */
  private final @Nullable Path snapshots;

  /** Null unless the store was resumed. */
  private final @Nullable Owner owner;

  private SketchStore(
      Path directory,
      FileAccess access,
      boolean readOnly,
      @Nullable Path snapshots,
      @Nullable Owner owner) {
    Preloader.begin();
    this.owner = owner;
    this.snapshots = snapshots;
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
    return openWritable(directory, access, null);
  }

  /** Opens a store that needs only read permission, changes no byte, and sees live writers. */
  public static SketchStore openReadOnly(Path directory) throws IOException {
    if (!Files.readAttributes(directory, BasicFileAttributes.class).isDirectory()) {
      throw new NotDirectoryException(directory.toString());
    }
    return new SketchStore(directory, FileAccess.OWNER, true, null, null);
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
    Permissions.createDirectory(snapshots, access.directoryMode, null);
    return openWritable(directory, access, snapshots.toRealPath());
  }

  /**
   * Opens a store as its only writer, with every sketch as it was at the last {@link #commit}. What
   * was updated, created or deleted since is undone. Go on reading your input from {@link
   * #position}. Other processes may open the store read-only, and their followers go on.
   *
   * @param directory where the sketches are, typically on tmpfs
   * @param saved where the commits go, on a disk
   * @throws java.nio.file.FileSystemException if the store has an owner, or holds sketches that
   *     were never committed; nothing changes
   */
  public static SketchStore resume(Path directory, Path saved) throws IOException {
    return resume(directory, saved, FileAccess.OWNER);
  }

  /** As {@link #resume(Path, Path)}. New files get the given access. */
  public static SketchStore resume(Path directory, Path saved, FileAccess access)
      throws IOException {
    Owner owner = Owner.resume(directory, saved, access.directoryMode);
    return new SketchStore(directory, access, false, null, owner);
  }

  private static SketchStore openWritable(
      Path directory, FileAccess access, @Nullable Path snapshots) throws IOException {
    SketchStore store = new SketchStore(directory, access, false, snapshots, null);
    store.prepareDirectory();
    Sweeper.sweep(directory, LayerFiles::removeIfMigrated);
    return store;
  }

  /** See {@link SketchFile#openOrCreate}. A read-only store only opens. */
  public <T extends Sketch> T openOrCreate(String name, SketchSpec<T> spec) throws IOException {
    Spec<T> wanted = (Spec<T>) spec;
    return handle(name, spec.type().handleClass(), wanted).sketch();
  }

  /** See {@link SketchFile#open}. */
  public <T extends Sketch> T open(String name, Class<T> type) throws IOException {
    return handle(name, type, null).sketch();
  }

  /** As {@link #open}, and goes on to each sketch that replaces it. */
  public <T extends Sketch> Follower<T> follow(String name, Class<T> type) throws IOException {
    return new Follower<>(pathOf(name), () -> handle(name, type, null), () -> {});
  }

  /** Returns the path of a sketch's file, whether or not it exists. */
  public Path pathOf(String name) {
    return FileNames.sketch(directory, name);
  }

  /** Returns the names of the sketches in order, including those that opening would restore. */
  public List<String> list() throws IOException {
    handles.requireOpen();
    Optional<Path> saved = readOnly || owner != null ? Optional.empty() : snapshotDirectory();
    Set<String> names = new TreeSet<>(sketchesIn(directory).keySet());
    if (saved.isPresent()) {
      for (String name : sketchesIn(saved.get()).keySet()) {
        if (!names.contains(name) && SavedSketch.in(saved.get(), pathOf(name)).wouldComeBack()) {
          names.add(name);
        }
      }
    }
    return List.copyOf(names);
  }

  /** See {@link SketchFile#replace(Sketch)}. */
  public void replace(String name, Sketch source) throws IOException {
    writable(name).replace(source);
    forgetRemoved(name);
  }

  /** See {@link SketchFile#replace(SketchSpec, Consumer)}. */
  public <T extends Sketch> void replace(
      String name, SketchSpec<T> spec, Consumer<? super T> builder) throws IOException {
    writable(name).replace(spec, builder);
    forgetRemoved(name);
  }

  /** See {@link SketchFile#reset}. */
  public void reset(String name) throws IOException {
    writable(name).reset();
  }

  /** See {@link SketchFile#resize}. */
  public void resize(String name, long capacity) throws IOException {
    writable(name).resize(capacity);
  }

  /** See {@link SketchFile#compact}. */
  public void compact(String name) throws IOException {
    writable(name).compact();
  }

  /** See {@link SketchFile#restore(Path)}. */
  public Optional<Path> restore(String name, Path snapshot) throws IOException {
    return writable(name).restore(snapshot);
  }

  /** See {@link SketchFile#restore()}. */
  public Optional<Path> restore(String name) throws IOException {
    return writable(name).restore();
  }

  /** See {@link SketchFile#delete}. */
  public boolean delete(String name) throws IOException {
    SketchFile file = writable(name);
    if (owner != null) {
      owner.forget(name);
    }
    boolean deleted = file.delete();
    forgetRemoved(name);
    return deleted;
  }

  /** Writes a snapshot to {@code target}. See {@link SketchFile#writeSnapshotOf}. */
  public void snapshot(String name, Path target) throws IOException {
    try (Sketch source = openToCopy(name)) {
      SketchFile.at(target, access).writeSnapshotOf(source);
    }
  }

  /**
   * Writes a snapshot of every sketch into a directory, which is created if need be and is then a
   * store itself. Each is of its own moment. It tries them all before it reports a failure.
   */
  public void snapshotAll(Path target) throws IOException {
    Permissions.createDirectory(target, access.directoryMode, directory);
    Failures failures = new Failures("snapshot");
    for (String name : list()) {
      Path file = FileNames.sketch(target, name);
      failures.attempt(file, () -> snapshot(name, file));
    }
    failures.throwIfAny();
  }

  /** Calls {@link Sketch#flush} on every sketch that this store has open. */
  public void flush() throws IOException {
    for (Sketch sketch : liveHandles()) {
      sketch.flush();
    }
  }

  /** Calls {@link Sketch#preTouch} on every sketch that this store has open. */
  public void preTouch() {
    liveHandles().forEach(Sketch::preTouch);
  }

  /**
   * Makes every sketch in the directory durable: by a snapshot if the store has a snapshot
   * directory, and otherwise by a flush. It tries them all before it reports a failure. It also
   * fails if a sketch that this store has open was not saved, because its file has been removed.
   */
  public void checkpoint() throws IOException {
    requireCheckpoints();
    Checkpoint.run(directory, () -> sketchesIn(directory).values(), snapshotDirectory(), handles);
  }

  /**
   * Returns an agent that calls {@link #checkpoint} every {@code period} and throws its failures.
   */
  public Agent checkpointAgent(Duration period) {
    requireCheckpoints();
    return new CheckpointAgent(this, period);
  }

  /**
   * Saves every sketch of a {@linkplain #resume resumed} store, and the caller's position in its
   * input, as one unit. Call it between records, while no thread is updating the store.
   *
   * <p>It waits only for a copy beside the live files, after which the commit survives a kill. A
   * background thread takes it to the disk. Once that has failed, each commit waits for the disk
   * and throws if it fails again, until one succeeds.
   *
   * @param position any bytes, up to 1 MiB
   * @return completes, on the background thread, when this commit or a later one would survive a
   *     power loss; or fails with the {@link IOException} that kept it from the disk
   */
  public CompletableFuture<Void> commit(byte[] position) throws IOException {
    requireWritable();
    if (owner == null) {
      throw notResumed();
    }
    Checks.inRange("the position's length", position.length, 0, MAX_POSITION_BYTES);
    return owner.commit(position, () -> sketchesIn(directory), handles);
  }

  /**
   * Returns the position of the last {@link #commit}, which is empty before the first.
   *
   * @throws UnsupportedOperationException if the store has never been resumed
   */
  public byte[] position() {
    handles.requireOpen();
    try {
      return owner != null
          ? owner.position()
          : lastCommit().orElseThrow(SketchStore::notResumed).position();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Describes the last commit, in any process, unless the store has never been resumed. */
  public Optional<Commit> lastCommit() throws IOException {
    handles.requireOpen();
    return Stage.read(directory).map(Commit::new);
  }

  /**
   * Closes every handle; see {@link Sketch#close}. A resumed store also waits until its last commit
   * is durable. It makes no new one.
   *
   * @throws UncheckedIOException if that commit cannot be saved; the store is closed all the same
   */
  @Override
  public void close() {
    try (Owner resumed = owner) {
      handles.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private <T extends Sketch> Opened<T> handle(String name, Class<T> type, @Nullable Spec<T> wanted)
      throws IOException {
    Path path = pathOf(name);
    OpenHandles.Opener<T> anew = () -> file(name).open(type, wanted, !readOnly);
    return handles.open(path, type, wanted, owner == null ? anew : () -> owner.open(name, anew));
  }

  /** Opens a sketch as a reader if it can, so as to leave its writers and its seal alone. */
  private Sketch openToCopy(String name) throws IOException {
    handles.requireOpen();
    try {
      return Opened.open(pathOf(name), MapMode.CONFINED_READ, Sketch.class, null).sketch();
    } catch (IOException e) {
      if (e instanceof NoSuchFileException || Opened.isTorn(e)) {
        return open(name, Sketch.class); // This restores it, if it can be restored.
      }
      throw e;
    }
  }

  private SketchFile writable(String name) throws IOException {
    requireWritable();
    return file(name);
  }

  private SketchFile file(String name) throws IOException {
    Path path = pathOf(name);
    if (owner != null) {
      return SketchFile.ofOwner(path, access);
    }
    if (!readOnly) {
      prepareDirectory();
    }
    return SketchFile.at(path, access);
  }

  /** Makes the directory and its link, also after a clean-up of /dev/shm has removed them. */
  private void prepareDirectory() throws IOException {
    CommitLink.requireNoneIn(directory);
    Permissions.createDirectory(directory, access.directoryMode, snapshots);
    if (snapshots != null) {
      SnapshotDirectory.link(directory, snapshots);
    }
  }

  private Optional<Path> snapshotDirectory() throws IOException {
    prepareDirectory();
    return SnapshotDirectory.of(directory);
  }

  private List<Sketch> liveHandles() {
    return handles.all().keySet().stream()
        .<Sketch>map(Opened::sketch)
        .filter(Sketch::isLive)
        .toList();
  }

  private void forgetRemoved(String name) {
    Path path = pathOf(name);
    NameWatch.check(path);
    handles.forgetRemoved(path, true);
  }

  private void requireWritable() {
    handles.requireOpen();
    if (readOnly) {
      throw new UnsupportedOperationException("the store is open read-only");
    }
  }

  private void requireCheckpoints() {
    requireWritable();
    if (owner != null) {
      throw new UnsupportedOperationException("a resumed store is saved by commit");
    }
  }

  private static UnsupportedOperationException notResumed() {
    return new UnsupportedOperationException("only a store that is opened by resume has commits");
  }

  private static Map<String, Path> sketchesIn(Path directory) throws IOException {
    Map<String, Path> sketches = new TreeMap<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
      for (Path file : files) {
        FileNames.sketchName(file)
            .filter(name -> Files.isRegularFile(file) && !isDeleted(file))
            .ifPresent(name -> sketches.put(name, file));
      }
    }
    return sketches;
  }

  private static boolean isDeleted(Path file) {
    try {
      return Naming.peek(file).isEmpty();
    } catch (IOException unreadable) { // It is listed, so that opening it can say what is wrong.
      return false;
    }
  }
}
