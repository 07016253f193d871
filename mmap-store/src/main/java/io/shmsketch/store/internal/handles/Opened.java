package io.shmsketch.store.internal.handles;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.TornSketchException;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.internal.legacy.LayerFiles;
import io.shmsketch.store.internal.legacy.Migration;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.MappedFile;
import io.shmsketch.store.internal.mapping.NameWatch;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A handle, with the file that is its home.
 *
 * @param first the file that it was opened on, which it leaves if its sketch is rebuilt
 */
public record Opened<T extends Sketch>(T sketch, MappedFile first) implements AutoCloseable {
  /**
   * Opens the sketch that has a name. A writable open first does any {@link Migration} that is due.
   *
   * @param wanted the spec that the sketch must have, if any
   * @throws NoSuchFileException if there is none
   */
  public static <T extends Sketch> Opened<T> open(
      Path name, MapMode mode, Class<T> type, @Nullable Spec<?> wanted) throws IOException {
    while (true) {
      try (NamedFile file = Naming.open(name, mode.isWritable())) {
        Header header = file.header();
        requireMatch(name, header.spec(), type, wanted);
        try {
          if (mode.isWritable() && header.isOutdated()) {
            Migration.run(name, old -> attach(old, MapMode.CONFINED_READ, Sketch.class).sketch());
            continue;
          }
          Optional<Opened<T>> opened = tryAttach(file, mode, type);
          if (opened.isPresent()) {
            return opened.get();
          }
        } catch (SketchFormatException | NoSuchFileException e) {
          // Layer files go when their root is replaced, and then the name has a newer sketch.
          if (!header.isOutdated() || file.descriptor().inode().isAt(name)) {
            throw e;
          }
        }
      }
    }
  }

  /** Checks that the sketch of a name is what a caller asked for. */
  static void requireMatch(Path name, Spec<?> existing, Class<?> type, @Nullable Spec<?> wanted) {
    try {
      if (wanted != null) {
        wanted.requireOpens(existing);
      }
      existing.requireHandle(type);
    } catch (SpecMismatchException e) {
      throw new SpecMismatchException(name + ": " + e.getMessage());
    }
  }

  /** Maps a file as it is, for a mode that need not lengthen it. */
  public static <T extends Sketch> Opened<T> attach(NamedFile file, MapMode mode, Class<T> type)
      throws IOException {
    return tryAttach(file, mode, type).orElseThrow();
  }

  /** As {@link #tryMap}, and has the handle follow what happens to its name. */
  static <T extends Sketch> Optional<Opened<T>> tryAttach(
      NamedFile file, MapMode mode, Class<T> type) throws IOException {
    Optional<Opened<T>> opened = tryMap(file, mode, type);
    if (opened.isPresent() && !mode.isConfined()) {
      MappedFile mapped = opened.get().first;
      if (SketchCopies.isResizable(opened.get().sketch)) {
        mapped.beginLineage(new FileLineage(opened.get(), file.header(), mode));
      }
      NameWatch.check(file.name()); // This lets go of the files that had the name before.
      mapped.watch(file.name());
    }
    return opened;
  }

  /** Maps a file as it is. Returns nothing if it must be able to grow, and has lost its name. */
  static <T extends Sketch> Optional<Opened<T>> tryMap(NamedFile file, MapMode mode, Class<T> type)
      throws IOException {
    Header header = file.header();
    Layout<?> layout = header.spec().layout();
    if (mode.isWritable() && layout.grows() && !file.descriptor().openForAppending()) {
      return Optional.empty();
    }
    boolean singleWriter = mode.isWritable() && header.spec().isSingleWriter();
    MappedFile mapped = null;
    T sketch = null;
    try {
      mapped = new MappedFile(file.descriptor(), header.length(), mode);
      mapped.setName(file.name());
      mapped.readExtentsFrom(LayerFiles.of(file.name(), header).orElse(null));
      if (singleWriter) {
        mapped.becomeSingleWriter();
      }
      sketch = header.open(mapped.memory(), type);
    } catch (UncheckedIOException e) {
      throw e.getCause() instanceof SketchFormatException damaged
          ? NamedFile.withName(file.name(), damaged)
          : e.getCause();
    } catch (SketchFormatException e) {
      throw NamedFile.withName(file.name(), e);
    } finally {
      if (mapped != null && sketch == null) {
        mapped.memory().close();
      }
    }
    boolean showsAsWriter =
        mode.isWritable() && layout.crashEffect() != CrashEffect.NONE && mapped.showAsWriter();
    if (singleWriter || showsAsWriter || layout.grows()) {
      file.handOverTo(mapped);
    }
    return Optional.of(new Opened<>(sketch, mapped));
  }

  /** Returns whether opening failed because a machine crash may have torn the file. */
  public static boolean isTorn(IOException failure) {
    return failure.getCause() instanceof TornSketchException;
  }

  /** Returns the file that the handle has reached by now. */
  public MappedFile file() {
    return first.lineage() instanceof FileLineage lineage ? lineage.file() : first;
  }

  /** Two of these are the same handle if they have the same mapping. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Opened<?> opened && opened.first.equals(first);
  }

  @Override
  public int hashCode() {
    return first.hashCode();
  }

  public FileIdentity identity() {
    return SketchCopies.identityOf(sketch);
  }

  @Override
  public void close() {
    sketch.close();
  }
}
