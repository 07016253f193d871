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
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.MappedFile;
import io.shmsketch.store.internal.mapping.NameWatch;
import io.shmsketch.store.internal.naming.LayerFiles;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A handle, with the file that is its home. */
public record Opened<T extends Sketch>(T sketch, MappedFile file) implements AutoCloseable {
  /**
   * Opens the sketch that has a name. A writable open first finishes any {@link Rebuild} that is
   * due.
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
          if (mode.isWritable() && Rebuild.isDue(file)) {
            Rebuild.finish(name);
          } else if (!needsToGrow(header, mode) || file.descriptor().openForAppending()) {
            return attach(file, mode, type);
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

  /** Maps a file as it is. */
  public static <T extends Sketch> Opened<T> attach(NamedFile file, MapMode mode, Class<T> type)
      throws IOException {
    Header header = file.header();
    Layout<?> layout = header.spec().layout();
    boolean singleWriter = mode.isWritable() && header.spec().isSingleWriter();
    MappedFile mapped = null;
    T sketch = null;
    try {
      mapped = new MappedFile(file.descriptor(), header.length(), mode);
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
    if (!mode.isConfined()) {
      NameWatch.check(file.name()); // This lets go of the files that had the name before.
      mapped.watch(file.name());
    }
    Path name = file.name();
    SketchCopies.setSuccessor(
        sketch,
        update -> {
          try (Opened<Sketch> next = open(name, MapMode.CONFINED_WRITE, Sketch.class, null)) {
            update.accept(next.sketch());
          }
        });
    return new Opened<>(sketch, mapped);
  }

  /** Returns whether opening failed because a machine crash may have torn the file. */
  public static boolean isTorn(IOException failure) {
    return failure.getCause() instanceof TornSketchException;
  }

  private static boolean needsToGrow(Header header, MapMode mode) {
    return mode.isWritable() && header.spec().layout().grows();
  }

  /** Two of these are the same handle if they have the same mapping. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Opened<?> opened && opened.file.equals(file);
  }

  @Override
  public int hashCode() {
    return file.hashCode();
  }

  public FileIdentity identity() {
    return SketchCopies.identityOf(sketch);
  }

  @Override
  public void close() {
    sketch.close();
  }
}
