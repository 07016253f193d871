package io.shmsketch.store;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.KeyLimitedLayout;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.internal.commit.CommitLink;
import io.shmsketch.store.internal.handles.OpenHandles;
import io.shmsketch.store.internal.handles.Opened;
import io.shmsketch.store.internal.handles.Rebuild;
import io.shmsketch.store.internal.legacy.LayerFiles;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.Preloader;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.store.internal.snapshot.Move;
import io.shmsketch.store.internal.snapshot.Replacement;
import io.shmsketch.store.internal.snapshot.SavedSketch;
import io.shmsketch.store.internal.snapshot.SnapshotWriter;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One sketch file, by path. Most programs use a {@link SketchStore}, which names files and owns the
 * handles. Here each open maps the file anew, and the caller closes the handle.
 *
 * <p>Any number of processes may call any of these methods at once, and be killed in any of them.
 */
public final class SketchFile {
  private final Path path;
  private final FileAccess access;

  /** Whether this is for the owner of a store that commits, who alone may write there. */
  private final boolean byOwner;

  private SketchFile(Path path, FileAccess access, boolean byOwner) {
    Preloader.begin();
    this.byOwner = byOwner;
    this.path = Objects.requireNonNull(path);
    this.access = Objects.requireNonNull(access);
  }

  /** Names a file that, if created, is private to its owner. Does no I/O. */
  public static SketchFile at(Path path) {
    return at(path, FileAccess.OWNER);
  }

  /** Names a file that, if created, gets the given access. Does no I/O. */
  public static SketchFile at(Path path, FileAccess access) {
    return new SketchFile(path, access, false);
  }

  /** Names a file for the owner of a store that commits. */
  static SketchFile ofOwner(Path path, FileAccess access) {
    return new SketchFile(path, access, true);
  }

  /**
   * Opens the sketch, creating it empty if there is none.
   *
   * @throws SpecMismatchException if it exists with another spec
   * @throws SketchFormatException if the file is foreign or damaged
   */
  public <T extends Sketch> T openOrCreate(SketchSpec<T> spec) throws IOException {
    Spec<T> wanted = (Spec<T>) spec;
    return open(spec.type().handleClass(), wanted, true).sketch();
  }

  /**
   * Opens the sketch, taking its parameters from the file. The type may be a structure, a family
   * such as {@code MembershipFilter}, or {@code Sketch}.
   *
   * @throws NoSuchFileException if there is none
   * @throws SpecMismatchException if it is not a {@code type}
   * @throws SketchFormatException if the file is foreign or damaged
   */
  public <T extends Sketch> T open(Class<T> type) throws IOException {
    return open(type, null, true).sketch();
  }

  /** As {@link #open}, needing only read permission. The handle sees live writers. */
  public <T extends Sketch> T openReadOnly(Class<T> type) throws IOException {
    return open(type, null, false).sketch();
  }

  /**
   * As {@link #open}, and goes on to each sketch that replaces it. The caller closes the result.
   */
  public <T extends Sketch> Follower<T> follow(Class<T> type) throws IOException {
    return follow(type, true);
  }

  /** As {@link #follow}, needing only read permission. */
  public <T extends Sketch> Follower<T> followReadOnly(Class<T> type) throws IOException {
    return follow(type, false);
  }

  /**
   * Atomically makes the file a copy of {@code source}, retiring the sketch that it held, if any.
   * The two need not have the same spec.
   */
  public void replace(Sketch source) throws IOException {
    replacement().byCopyOf(source);
  }

  /**
   * As {@link #replace(Sketch)}, with a new sketch that {@code builder} fills in place before
   * anyone else can see it. If the builder throws, nothing changes.
   */
  public <T extends Sketch> void replace(SketchSpec<T> spec, Consumer<? super T> builder)
      throws IOException {
    replacement().byBuilding((Spec<T>) spec, builder);
  }

  /** Atomically replaces the sketch by an empty one of the same spec. */
  public void reset() throws IOException {
    Path file = targetToWrite();
    Optional<SavedSketch> saved = SavedSketch.of(file);
    boolean onlySaved =
        Naming.peek(file).isEmpty() && saved.isPresent() && saved.get().savedId().isPresent();
    try (NamedFile model = Naming.open(onlySaved ? saved.orElseThrow().snapshot() : file, false)) {
      replace(model.header().spec().upgraded(), empty -> {});
    }
  }

  /**
   * Gives a sketch that holds its keys another capacity, by copying it into a new file. Its handles
   * go on working in every process: queries at once, and updates when the copy is done. If the copy
   * fails, or this process is killed first, the sketch goes on as it was. A single-writer sketch is
   * resized by its writer's thread, or while it has no writer.
   *
   * @throws UnsupportedOperationException if the type cannot be resized; nothing changes
   * @throws SketchFullException if it holds more keys than that; nothing changes
   */
  public void resize(long capacity) throws IOException {
    Checks.inRange("capacity", capacity, 1, SketchSpec.MAX_SIZE_IN_BYTES);
    rebuild(spec -> spec.resizedTo(capacity));
  }

  /**
   * As {@link #resize(long)}, and lets a sorted set hold members of up to {@code maxKeyBytes}. A
   * limit that is higher already stays.
   */
  public void resize(long capacity, int maxKeyBytes) throws IOException {
    Checks.inRange("capacity", capacity, 1, SketchSpec.MAX_SIZE_IN_BYTES);
    rebuild(spec -> withLongerKeys(spec, maxKeyBytes).resizedTo(capacity));
  }

  /**
   * As {@link #resize} at the same capacity, which shrinks a table to fit the keys that it holds
   * now.
   */
  public void compact() throws IOException {
    rebuild(spec -> spec);
  }

  /**
   * Gives the sketch and its automatic snapshot another name on the same file system, and deletes
   * the sketch that had that name. Its handles go on working. This takes several steps: after a
   * kill the sketch is whole under one of the two names, but the other sketch may be gone already.
   *
   * @throws NoSuchFileException if there is no sketch
   * @throws FileSystemException if either would move to another file system, or this user may not
   *     move it; nothing changes
   */
  public void moveTo(SketchFile destination) throws IOException {
    Path from = targetToWrite();
    Path to = destination.targetToWrite();
    if (Naming.peek(from).isEmpty()) {
      open(Sketch.class).close(); // This restores it, or throws.
    }
    if (Files.exists(to) && Files.isSameFile(from, to)) {
      return;
    }
    Optional<SavedSketch> saved = SavedSketch.of(from);
    Optional<SavedSketch> moved = SavedSketch.of(to);
    requireMayMove(from, to);
    if (saved.isPresent() && moved.isPresent() && Files.exists(saved.get().snapshot())) {
      requireMayMove(saved.get().snapshot(), moved.get().snapshot());
    }
    if (saved.isPresent()) {
      Move.announce(saved.get(), to);
    }
    destination.delete();
    if (saved.isPresent()) {
      Move.run(saved.get(), to);
    } else {
      Naming.move(from, to);
    }
  }

  /**
   * Atomically puts a copy of a snapshot in the sketch's place. The file that had the name is
   * retired but kept, and its new path is returned.
   */
  public Optional<Path> restore(Path snapshot) throws IOException {
    return replacement().byRestoring(snapshot);
  }

  /**
   * As {@link #restore(Path)}, from the sketch's automatic snapshot.
   *
   * @throws NoSuchFileException if there is none
   */
  public Optional<Path> restore() throws IOException {
    Optional<SavedSketch> saved = SavedSketch.of(targetToWrite());
    if (saved.isEmpty() || saved.get().restorable().isEmpty()) {
      throw new NoSuchFileException(
          path.toString(), null, "it has no automatic snapshot; name the snapshot to restore");
    }
    return restore(saved.get().snapshot());
  }

  /**
   * Atomically makes the file a checksummed snapshot of {@code source}, without blocking its
   * writers. The snapshot holds every update acknowledged before this call; for a structure that
   * deletes, every key present throughout it.
   *
   * @throws FileAlreadyExistsException if the file is not an earlier snapshot of the same sketch,
   *     or has been opened for writing
   */
  public void writeSnapshotOf(Sketch source) throws IOException {
    SnapshotWriter.write(source, targetToWrite(), access.fileMode);
  }

  /**
   * Retires and deletes the sketch and its automatic snapshot, and returns whether there was one.
   * The file may be damaged or empty, but one that never was a sketch is refused.
   */
  public boolean delete() throws IOException {
    Path file = targetToWrite();
    Optional<SavedSketch> saved = SavedSketch.of(file);
    Optional<Header> old = Naming.peekHeader(file);
    boolean deleted = saved.isPresent() ? saved.get().delete() : Naming.delete(file, any -> true);
    LayerFiles.removeAllOf(file, old);
    return deleted;
  }

  /**
   * Opens the sketch. For a writer, one that is missing or torn is restored if its store has a
   * snapshot of it, and one that is still missing is created if a spec is given.
   */
  <T extends Sketch> Opened<T> open(Class<T> type, @Nullable Spec<T> wanted, boolean writable)
      throws IOException {
    if (!writable) {
      return Opened.open(target(), MapMode.READ, type, wanted);
    }
    Path file = targetToWrite();
    while (true) {
      Optional<SavedSketch> saved = SavedSketch.of(file);
      Opened<T> opened;
      try {
        opened = Opened.open(file, MapMode.WRITE, type, wanted);
      } catch (IOException e) {
        boolean missing = e instanceof NoSuchFileException;
        if ((missing || Opened.isTorn(e)) && saved.isPresent() && saved.get().restore()) {
          continue;
        }
        if (!missing || wanted == null) {
          throw e;
        }
        new Replacement(file, access.fileMode).createIfMissing(wanted);
        continue;
      }
      if (saved.isPresent()) {
        saved.get().requireSameSketch(opened);
      }
      return opened;
    }
  }

  private void rebuild(UnaryOperator<Spec<?>> change) throws IOException {
    Rebuild.run(targetToWrite(), () -> open(Sketch.class, null, true), change);
  }

  private static <T extends Sketch> Spec<T> withLongerKeys(Spec<T> spec, int maxKeyBytes) {
    if (maxKeyBytes <= spec.maxKeyBytes()) {
      return spec;
    }
    if (spec.layout() instanceof KeyLimitedLayout<T> layout) {
      return spec.withLayout(layout.withMaxKeyBytes(maxKeyBytes));
    }
    throw new UnsupportedOperationException(
        "the keys of type " + spec.typeName() + " cannot be made longer");
  }

  private static void requireMayMove(Path from, Path to) throws IOException {
    Permissions.requireMayRemove(from);
    if (!Files.isWritable(Descriptor.directoryOf(from))) {
      throw new AccessDeniedException(from.toString(), null, "its directory is not writable");
    }
    Object device = Files.getAttribute(Descriptor.directoryOf(from), "unix:dev");
    if (!device.equals(Files.getAttribute(Descriptor.directoryOf(to), "unix:dev"))) {
      throw new FileSystemException(
          from.toString(),
          to.toString(),
          "a sketch cannot be moved to another file system; copy it with replace, and delete it");
    }
  }

  private Replacement replacement() throws IOException {
    return new Replacement(targetToWrite(), access.fileMode);
  }

  private <T extends Sketch> Follower<T> follow(Class<T> type, boolean writable)
      throws IOException {
    OpenHandles handles = new OpenHandles();
    return new Follower<>(
        path,
        () -> handles.open(path, type, null, () -> open(type, null, writable)),
        handles::close);
  }

  private Path targetToWrite() throws IOException {
    Path file = target();
    if (!byOwner) {
      CommitLink.requireNoneBeside(file);
    }
    return file;
  }

  /** Follows a symbolic link, so that every way to the file agrees on its directory. */
  private Path target() throws IOException {
    return Files.isSymbolicLink(path) ? path.toRealPath() : path;
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
