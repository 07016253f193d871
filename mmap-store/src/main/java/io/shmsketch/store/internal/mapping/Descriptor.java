package io.shmsketch.store.internal.mapping;

import io.shmsketch.internal.format.HeaderBytes;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An open file, which stays the same file when its name changes. No call can be interrupted. */
public final class Descriptor implements Closeable {
  /** Racers that append overshoot by at most this much each. */
  private static final int APPEND_BYTES = 1 << 18;

  private final Path path;
  private final Inode inode;
  private final FileChannel channel;
  private final boolean writable;

  /** A channel that appends can do nothing else, so this is a second one. */
  private volatile @Nullable FileChannel appender;

  private Descriptor(Path path, Inode inode, FileChannel channel, boolean writable) {
    this.path = path;
    this.inode = inode;
    this.channel = channel;
    this.writable = writable;
  }

  public static Descriptor open(Path path, boolean writable) throws IOException {
    while (true) {
      Inode inode = Inode.of(path);
      FileChannel channel =
          writable
              ? FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)
              : FileChannel.open(path);
      Descriptor file = new Descriptor(path, inode, channel, writable);
      boolean same = false;
      try {
        same = inode.isAt(path);
      } finally {
        if (!same) {
          file.close();
        }
      }
      if (same) {
        return file;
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

  public boolean isWritable() {
    return writable;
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
      appender = FileChannel.open(path, StandardOpenOption.APPEND);
    } catch (NoSuchFileException renamed) {
      return false;
    }
    return inode.isAt(path);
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
      Footprint.reclaimSpace();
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
    try {
      return channel.tryLock(0, WriterLocks.FIRST_BYTE, false) != null;
    } catch (OverlappingFileLockException heldInThisProcess) {
      return false;
    }
  }

  /** Never fails: nothing is buffered, so an error could lose nothing. */
  @Override
  public void close() {
    try (FileChannel reader = channel;
        FileChannel out = appender) {
      WriterLocks.forget(this);
    } catch (IOException harmless) {
      // The descriptor is gone either way.
    }
    WriterLocks.renew(inode);
  }
}
