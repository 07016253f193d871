package io.shmsketch.store.internal.mapping;

import io.shmsketch.internal.format.HeaderBytes;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** An open file, which stays the same file when its name changes. No call can be interrupted. */
public final class Descriptor implements Closeable {
  /** Racers that append overshoot by at most this much each. */
  private static final int APPEND_BYTES = 1 << 18;

  /** What a channel is open for. */
  enum Access {
    READ(Set.of(StandardOpenOption.READ)),
    READ_WRITE(Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE)),
    APPEND(Set.of(StandardOpenOption.APPEND));

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<StandardOpenOption> options;

    Access(Set<StandardOpenOption> options) {
      this.options = options;
    }
  }

  private final Path path;
  private final Inode inode;
  private final FileChannel channel;
  private final Access access;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** A channel that appends can do nothing else, so this is a second one. */
  private volatile @Nullable FileChannel appender;

  private Descriptor(Path path, Inode inode, FileChannel channel, Access access) {
    this.path = path;
    this.inode = inode;
    this.channel = channel;
    this.access = access;
  }

  public static Descriptor open(Path path, boolean writable) throws IOException {
    Access access = writable ? Access.READ_WRITE : Access.READ;
    while (true) {
      Inode inode = Inode.of(path);
      Optional<FileChannel> channel = openSame(path, inode, access);
      if (channel.isPresent()) {
        return new Descriptor(path, inode, channel.get(), access);
      }
    }
  }

  /** Java cannot ask a channel for its inode, so the name is looked at before and after. */
  private static Optional<FileChannel> openSame(Path path, Inode inode, Access access)
      throws IOException {
    FileChannel parked = FileLocks.reuse(inode, access);
    if (parked != null) {
      return Optional.of(parked);
    }
    FileChannel channel = FileChannel.open(path, access.options);
    boolean same = false;
    try {
      same = inode.isAt(path);
      return same ? Optional.of(channel) : Optional.empty();
    } finally {
      if (!same) {
        FileLocks.closeStray(access, channel);
      }
    }
  }

  /** Makes the names in a file's directory durable. */
  public static void forceDirectoryOf(Path file) throws IOException {
    try (FileChannel directory = FileChannel.open(directoryOf(file))) {
      force(directory);
    }
  }

  public static Path directoryOf(Path file) {
    return Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
  }

  /** Returns the name by which the file was opened. */
  public Path path() {
    return path;
  }

  public Inode inode() {
    return inode;
  }

  FileChannel channel() {
    return channel;
  }

  public long size() throws IOException {
    return Uninterruptible.call(channel::size);
  }

  /** Reads the header without mapping it. A word can tear in a read, so two reads must agree. */
  public HeaderBytes readHeader() throws IOException {
    return Uninterruptible.call(
        () -> {
          byte[] first = readStart();
          for (byte[] next = readStart(); !Arrays.equals(first, next); next = readStart()) {
            first = next;
          }
          return new HeaderBytes(first);
        });
  }

  private byte[] readStart() throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(HeaderBytes.BYTES);
    return Arrays.copyOf(bytes.array(), Math.max(0, channel.read(bytes, 0)));
  }

  /** Readies the file for {@link #appendZerosUntil}. Returns false if it has lost its name. */
  public boolean openForAppending() throws IOException {
    try {
      appender = openSame(path, inode, Access.APPEND).orElse(null);
      return appender != null;
    } catch (NoSuchFileException renamed) {
      return false;
    }
  }

  /**
   * Makes the file at least so long. Only appending is safe for that: a process that was stopped
   * before it set the length, or wrote at a position, would later cut off or wipe live bytes, while
   * a late append only adds zeros. Writing also reserves the space. A hole that a full disk cannot
   * fill would kill the JVM with SIGBUS.
   */
  public void appendZerosUntil(long size) throws IOException {
    FileChannel out = Objects.requireNonNull(appender);
    Uninterruptible.call(
        () -> {
          requireSpace(out, size);
          ByteBuffer zeros = ByteBuffer.allocate((int) Math.min(size, APPEND_BYTES));
          try {
            for (long missing = size - out.size(); missing > 0; missing = size - out.size()) {
              out.write(zeros.clear().limit((int) Math.min(missing, zeros.capacity())));
            }
          } catch (IOException e) {
            if (out.size() < size) { // Otherwise racers did the work, and only the surplus failed.
              throw e;
            }
          }
          return size;
        });
  }

  /** Zeros cannot be taken back safely, so a growth that cannot finish should not begin. */
  private void requireSpace(FileChannel out, long size) throws IOException {
    File directory = directoryOf(path).toFile();
    // The free space is read first, because racers may be turning it into this file's length. Both
    // figures are 0 if the file system does not say.
    if (directory.getUsableSpace() < size - out.size() && directory.getTotalSpace() > 0) {
      Leftovers.reclaimSpace(directory, size - out.size());
      long free = directory.getUsableSpace();
      long missing = size - out.size();
      if (free < missing) {
        throw new IOException(
            "no space left: it needs " + missing + " bytes, and " + free + " are free");
      }
    }
  }

  public void force() throws IOException {
    force(channel);
  }

  /** Makes what was written to any channel durable. */
  public static void force(FileChannel channel) throws IOException {
    Uninterruptible.call(
        () -> {
          channel.force(true);
          return channel;
        });
  }

  /** Takes the whole file's lock, which the kernel drops at a close or at death. Never waits. */
  public boolean tryLock() throws IOException {
    return FileLocks.tryLockContent(this);
  }

  /** Never fails: nothing is buffered, so an error could lose nothing. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      Map<Access, FileChannel> channels = new EnumMap<>(Access.class);
      channels.put(access, channel);
      if (appender != null) {
        channels.put(Access.APPEND, appender);
      }
      FileLocks.close(this, channels);
    }
  }
}
