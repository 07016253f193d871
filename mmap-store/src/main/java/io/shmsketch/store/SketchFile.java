package io.shmsketch.store;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.TornSketchException;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.internal.type.Spec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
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

  private SketchFile(Path path, FileAccess access) {
    this.path = Objects.requireNonNull(path);
    this.access = Objects.requireNonNull(access);
  }

  /** Names a file that, if created, is private to its owner. Does no I/O. */
  public static SketchFile at(Path path) {
    return new SketchFile(path, FileAccess.OWNER);
  }

  /** Names a file that, if created, gets the given access. Does no I/O. */
  public static SketchFile at(Path path, FileAccess access) {
    return new SketchFile(path, access);
  }

  /**
   * Opens the sketch, creating it empty if there is none.
   *
   * @throws SpecMismatchException if it exists with another spec
   * @throws SketchFormatException if the file is foreign or damaged
   */
  public <T extends Sketch> T openOrCreate(SketchSpec<T> spec) throws IOException {
    Spec<T> wanted = (Spec<T>) spec;
    Path file = target();
    while (true) {
      try {
        return openOrRestore(file, wanted.layout().type().handleClass(), wanted);
      } catch (NoSuchFileException absent) {
        if (!file.toString().equals(absent.getFile())) {
          throw absent;
        }
      }
      try (Draft draft = Draft.create(file, spec.sizeInBytes(), Mapping.Use.CONFINED_WRITE)) {
        access.grant(draft.path(), file);
        draft.build(wanted, new FileIdentity(draft.token(), draft.token(), 0), empty -> {});
        Names.publish(file, draft, racer -> false);
      }
    }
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
    return openOrRestore(target(), type, null);
  }

  /** As {@link #open}, needing only read permission. The handle sees live writers. */
  public <T extends Sketch> T openReadOnly(Class<T> type) throws IOException {
    return openReadOnly(type, null);
  }

  <T extends Sketch> T openReadOnly(Class<T> type, @Nullable Spec<?> wanted) throws IOException {
    return attach(target(), Mapping.Use.READ, type, wanted);
  }

  /**
   * Atomically makes the file a copy of {@code source}, retiring the sketch that it held, if any.
   * The two need not have the same spec.
   */
  public void replace(Sketch source) throws IOException {
    Spec<?> spec = SketchCopies.specOfCopy(source);
    replace(
        spec,
        Mapping.Use.CONFINED_WRITE,
        (draft, origin) -> draft.copy(source, new Header(spec, origin), true));
  }

  /**
   * As {@link #replace(Sketch)}, with a new sketch that {@code builder} fills in place before
   * anyone else can see it. If the builder throws, nothing changes.
   */
  public <T extends Sketch> void replace(SketchSpec<T> spec, Consumer<? super T> builder)
      throws IOException {
    Spec<T> wanted = (Spec<T>) spec;
    replace(wanted, Mapping.Use.WRITE, (draft, origin) -> draft.build(wanted, origin, builder));
  }

  private interface Content {
    void writeTo(Draft draft, FileIdentity origin) throws IOException;
  }

  private void replace(Spec<?> spec, Mapping.Use use, Content content) throws IOException {
    Path file = target();
    Optional<Long> creationId = Snapshots.creationId(file);
    Optional<Snapshots> snapshots = Snapshots.of(file);
    if (creationId.isEmpty() && snapshots.isPresent()) {
      creationId = snapshots.get().restorableId();
    }
    try (Draft draft = Draft.create(file, spec.sizeInBytes(), use)) {
      access.grant(draft.path(), file);
      content.writeTo(draft, new FileIdentity(creationId.orElse(draft.token()), draft.token(), 0));
      Names.publish(file, draft, old -> true);
    } finally {
      Sweeper.sweep(file); // the layers of a draft that failed
    }
  }

  /**
   * Atomically makes the file a checksummed snapshot of {@code source}, without blocking its
   * writers. The snapshot holds every update acknowledged before this call; for a structure that
   * deletes, every key present throughout it.
   *
   * @throws FileAlreadyExistsException if the file is not an earlier snapshot of the same sketch
   */
  public void writeSnapshotOf(Sketch source) throws IOException {
    Path file = target();
    Snapshots.write(source, file, access, file, -1);
  }

  /**
   * Retires and deletes the sketch, with its layers and any automatic snapshot, if there is one.
   */
  public boolean delete() throws IOException {
    Path file = target();
    Optional<Snapshots> snapshots = Snapshots.of(file);
    return snapshots.isPresent() ? snapshots.get().delete() : Names.delete(file, any -> true);
  }

  /** Follows a symbolic link, so that every way to the file agrees on its directory. */
  private Path target() throws IOException {
    return Files.isSymbolicLink(path) ? path.toRealPath() : path;
  }

  private <T extends Sketch> T openOrRestore(Path file, Class<T> type, @Nullable Spec<?> wanted)
      throws IOException {
    try {
      return attach(file, Mapping.Use.WRITE, type, wanted);
    } catch (IOException e) {
      boolean lost =
          e instanceof NoSuchFileException || e.getCause() instanceof TornSketchException;
      Optional<Snapshots> snapshots = lost ? Snapshots.of(file) : Optional.empty();
      if (snapshots.isEmpty() || !snapshots.get().restore(access)) {
        throw e;
      }
      return attach(file, Mapping.Use.WRITE, type, wanted);
    }
  }

  static <T extends Sketch> T attach(
      Path file, Mapping.Use use, Class<T> type, @Nullable Spec<?> wanted) throws IOException {
    while (true) {
      MappedFile mapped = Names.open(file, use);
      boolean attached = false;
      try {
        if (wanted != null) {
          wanted.requireOpens(mapped.header().spec());
        }
        T sketch = mapped.header().open(mapped.memory(), type);
        attached = true;
        return sketch;
      } catch (SketchRetiredException layersWentMeanwhile) {
        if (Names.header(file).equals(Optional.of(mapped.header()))) {
          throw new SketchFormatException(file + ": it was retired, and its layers are gone");
        }
      } catch (SketchFormatException e) {
        throw MappedFile.named(file, e);
      } catch (SpecMismatchException e) {
        throw new SpecMismatchException(file + ": " + e.getMessage());
      } catch (UncheckedIOException e) {
        throw e.getCause();
      } finally {
        if (!attached) {
          mapped.close();
        }
      }
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
