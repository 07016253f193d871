package io.shmsketch.store.internal.naming;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Copy;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.MappedFile;
import io.shmsketch.store.internal.mapping.RawPaths;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file that is being made under a temporary name, where nobody else uses it. Its maker holds a
 * lock on it, which nobody ever waits for: it only lets the {@link Sweeper} tell a dead maker from
 * a slow one.
 */
public final class Draft implements Closeable {
  private final Path sketch;
  private final long token;
  private final Descriptor file;

  private Draft(Path sketch, long token, Descriptor file) {
    this.sketch = sketch;
    this.token = token;
    this.file = file;
  }

  /**
   * Creates an empty draft of a sketch's file.
   *
   * @param tokens makes the claim with which the draft will take the name; see {@link Claims}
   */
  public static Draft create(Path sketch, Permissions permissions, LongSupplier tokens)
      throws IOException {
    Path directory = Descriptor.directoryOf(sketch);
    if (!Files.isDirectory(directory)) {
      throw new FileSystemException(directory.toString(), null, "no such directory");
    }
    if (!Files.isWritable(directory)) {
      throw new AccessDeniedException(directory.toString(), null, "no permission to create files");
    }
    Sweeper.sweepNowAndThen(directory);
    while (true) {
      long token = tokens.getAsLong();
      Descriptor file = null;
      try {
        file = createLocked(FileNames.draft(sketch, token), permissions);
      } finally {
        if (file == null) {
          discard(sketch, token);
        }
      }
      if (file != null) {
        return new Draft(sketch, token, file);
      }
    }
  }

  /** Returns null if another process's sweeper came before the lock. */
  private static @Nullable Descriptor createLocked(Path path, Permissions permissions)
      throws IOException {
    Files.createFile(
        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Descriptor file = null;
    boolean ready = false;
    try {
      permissions.applyTo(path);
      file = Descriptor.open(path, true);
      ready = file.tryLock() && file.openForAppending();
    } catch (NoSuchFileException swept) {
      return null;
    } finally {
      if (file != null && !ready) {
        file.close();
      }
    }
    return ready ? file : null;
  }

  /** Returns whether anybody is making a file for a name. This reads the whole directory. */
  public static boolean existsFor(Path sketch) throws IOException {
    return !temporariesOf(sketch).isEmpty();
  }

  /**
   * Removes the finished drafts of a name that a test picks, so that they can never be published.
   * This reads the whole directory.
   */
  public static void cancel(Path sketch, Naming.Guard picks) throws IOException {
    for (Path path : temporariesOf(sketch)) {
      try (NamedFile draft = NamedFile.open(sketch, path, false)) {
        if (picks.allows(draft)) {
          Files.deleteIfExists(path);
        }
      } catch (NoSuchFileException
          | AccessDeniedException
          | SketchFormatException notADraftOfOurs) {
        // It has been published, is another user's, or is a trash.
      }
    }
  }

  private static List<Path> temporariesOf(Path sketch) throws IOException {
    String prefix = RawPaths.nameOf(FileNames.hidden(sketch, ""));
    try (Stream<Path> files = Files.list(Descriptor.directoryOf(sketch))) {
      return files
          .filter(file -> RawPaths.nameOf(file).startsWith(prefix))
          .filter(
              file -> {
                Matcher name = FileNames.Hidden.TEMPORARY.matcher(RawPaths.nameOf(file));
                return name.matches() && name.group(1).equals(RawPaths.nameOf(sketch));
              })
          .toList();
    }
  }

  /** Returns the draft's claim, which also serves as a new file id. */
  public long token() {
    return token;
  }

  Path sketch() {
    return sketch;
  }

  public Descriptor file() {
    return file;
  }

  /** Makes the draft at least so long. */
  public void reserve(long size) throws IOException {
    try {
      file.appendZerosUntil(size);
    } catch (IOException e) {
      throw new IOException(sketch + ": cannot write " + size + " bytes: " + e.getMessage(), e);
    }
  }

  /** Makes the draft a new and durable sketch, which this thread fills. */
  public <T extends Sketch> void fill(
      Spec<T> spec, FileIdentity identity, Consumer<? super T> builder) throws IOException {
    build(spec, identity, MapMode.CONFINED_WRITE, builder);
  }

  /** As {@link #fill}, for a sketch that stays empty, and is about to be opened. */
  public void fillEmpty(Spec<?> spec, FileIdentity identity) throws IOException {
    build(spec, identity, MapMode.toCreate(sketch, spec.sizeInBytes()), empty -> {});
  }

  /** As {@link #fill}, for a caller's builder, which may pass the handle to other threads. */
  public <T extends Sketch> void build(
      Spec<T> spec, FileIdentity identity, Consumer<? super T> builder) throws IOException {
    build(spec, identity, MapMode.WRITE, builder);
  }

  private <T extends Sketch> void build(
      Spec<T> spec, FileIdentity identity, MapMode mode, Consumer<? super T> builder)
      throws IOException {
    reserve(spec.sizeInBytes());
    MappedFile mapped = new MappedFile(file, spec.sizeInBytes(), mode);
    try (T built = spec.create(mapped.memory(), identity)) {
      builder.accept(built);
      if (built.isLive()) {
        built.flush();
      }
    } finally {
      mapped.watch(sketch); // Its mapping may outlast it, and so hold on to the file's space.
    }
    file.force();
  }

  /**
   * Makes the draft a sealed and durable copy of a sketch.
   *
   * @param goesLive whether it is for use rather than a snapshot, so that the seal can be dropped
   */
  public void copy(Sketch source, FileIdentity identity, boolean goesLive) throws IOException {
    try (Copy copy = Copy.begin(source)) {
      reserve(copy.firstLength());
      Memory memory = new MappedFile(file, copy.firstLength(), MapMode.CONFINED_WRITE).memory();
      try {
        Header header = copy.writeTo(memory, identity);
        if (goesLive) {
          Seal.beginWriting(memory, header.spec().layout().crashEffect());
        }
        memory.force();
      } catch (UncheckedIOException cannotGrow) {
        throw cannotGrow.getCause();
      } finally {
        memory.close();
      }
    }
    file.force();
  }

  /** Gives the finished sketch another identity. */
  public void relabel(FileIdentity identity) throws IOException {
    Header header = Header.parse(file.readHeader());
    Memory memory = new MappedFile(file, Header.BYTES, MapMode.CONFINED_WRITE).memory();
    try {
      byte[] bytes = new Header(header.spec(), identity).toBytes();
      memory.putBytes(0, bytes, 0, HeaderBytes.STATUS_OFFSET);
      memory.force();
    } finally {
      memory.close();
    }
  }

  /** Removes the temporary name, and so the file unless it has been published. */
  @Override
  public void close() throws IOException {
    try (file) {
      discard(sketch, token);
    }
  }

  private static void discard(Path sketch, long token) throws IOException {
    Files.deleteIfExists(FileNames.draft(sketch, token));
  }
}
