package io.shmsketch.store;

import io.shmsketch.Sketch;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.internal.type.Spec;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * A file being made under a temporary name. Its maker holds a lock on it, which nobody ever waits
 * for: it only lets a {@link Sweeper} tell a dead maker from a slow one.
 */
final class Draft implements Closeable {
  private static final int FILL_BYTES = 1 << 20;

  /**
   * Closing any channel drops all of a process's locks on a file, so a sweeper must not probe
   * these.
   */
  private static final Set<Long> IN_THIS_PROCESS = ConcurrentHashMap.newKeySet();

  private final long token;
  private final Path sketch;
  private final Path path;
  private final FileChannel channel;
  private final Mapping.Use use;
  private boolean kept;

  private Draft(Path sketch, Mapping.Use use) throws IOException {
    this.token = Claims.newReplacement();
    this.sketch = sketch;
    this.path = FileNames.temporary(sketch, token, FileNames.DRAFT);
    this.use = use;
    IN_THIS_PROCESS.add(token);
    try {
      this.channel =
          FileChannel.open(
              path,
              Set.of(
                  StandardOpenOption.CREATE_NEW, StandardOpenOption.READ, StandardOpenOption.WRITE),
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } catch (IOException e) {
      IN_THIS_PROCESS.remove(token);
      throw e;
    }
  }

  /** Creates {@code size} zero bytes beside {@code sketch}. */
  static Draft create(Path sketch, long size, Mapping.Use use) throws IOException {
    Path directory = FileNames.directoryOf(sketch);
    if (!Files.isDirectory(directory)) {
      throw new FileSystemException(directory.toString(), null, "no such directory");
    }
    if (!Files.isWritable(directory)) {
      throw new AccessDeniedException(directory.toString(), null, "no permission to create files");
    }
    Sweeper.sweep(sketch);
    long free = directory.toFile().getUsableSpace();
    if (free < size && directory.toFile().getTotalSpace() > 0) { // both are 0 if it does not say

      throw new FileSystemException(
          sketch.toString(),
          null,
          "no space left: it needs " + size + " bytes, and " + free + " are free");
    }
    while (true) {
      Draft draft = new Draft(sketch, use);
      boolean ready = false;
      try {
        // Otherwise a sweeper came first.
        if (draft.channel.tryLock() != null && Files.exists(draft.path)) {
          draft.fill(size);
          ready = true;
          return draft;
        }
      } finally {
        if (!ready) {
          draft.close();
        }
      }
    }
  }

  static boolean belongsToThisProcess(long token) {
    return IN_THIS_PROCESS.contains(token);
  }

  /** Allocates every block now: a hole that a full disk cannot fill kills the JVM with SIGBUS. */
  private void fill(long size) throws IOException {
    ByteBuffer zeros = ByteBuffer.allocate((int) Math.min(size, FILL_BYTES));
    try {
      for (long done = 0; done < size; ) {
        done += channel.write(zeros.clear().limit((int) Math.min(FILL_BYTES, size - done)));
      }
    } catch (IOException e) {
      throw new IOException(sketch + ": cannot write " + size + " bytes: " + e.getMessage(), e);
    }
  }

  /** Returns the draft's claim, which is also the file id of a sketch built in it. */
  long token() {
    return token;
  }

  Path path() {
    return path;
  }

  /** Makes the draft a new sketch, filled by {@code builder}, and durable. */
  <T extends Sketch> void build(Spec<T> spec, FileIdentity origin, Consumer<? super T> builder)
      throws IOException {
    try (T built = spec.create(map(), origin)) {
      builder.accept(built);
      if (built.isLive()) {
        built.flush();
      }
    }
    channel.force(true);
  }

  /** Makes the draft a sealed copy of {@code source}, and durable. */
  void copy(Sketch source, Header header, boolean goesLive) throws IOException {
    Memory memory = map();
    try {
      SketchCopies.copy(source, header, memory);
      if (goesLive) { // spares its first readers the checksum
        Seal.beginWriting(memory, header.spec().layout().crashEffect());
      }
      memory.force();
    } finally {
      memory.close();
    }
    channel.force(true);
  }

  private Memory map() throws IOException {
    return FileBacking.map(channel, channel.size(), use, sketch, path, token);
  }

  /** Publishes the draft unless the name is taken. A rename would overwrite a racer's file. */
  boolean linkAs(Path name) throws IOException {
    try {
      Files.createLink(name, path);
    } catch (FileAlreadyExistsException taken) {
      return false;
    }
    forceDirectoryOf(name);
    return true;
  }

  static void forceDirectoryOf(Path file) throws IOException {
    try (FileChannel directory = FileChannel.open(FileNames.directoryOf(file))) {
      directory.force(true);
    }
  }

  /** Leaves the file for whoever completes the replacement that now names it. */
  void keep() {
    kept = true;
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      if (!kept) {
        Files.deleteIfExists(path);
      }
    } finally {
      IN_THIS_PROCESS.remove(token);
    }
  }
}
