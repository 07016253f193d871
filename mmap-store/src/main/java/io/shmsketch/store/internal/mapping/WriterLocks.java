package io.shmsketch.store.internal.mapping;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The file locks by which processes learn of each other's writers. Nobody ever waits for one, and
 * the kernel drops them when a process dies. They lie far past the end of the file.
 *
 * <ul>
 *   <li>Each process that writes a file that a machine crash could tear locks a byte of its own, so
 *       that others do not take the file for torn, whichever boot id they see. Such a lock proves
 *       that there is a writer, but its absence proves nothing.
 *   <li>The writer of a single-writer sketch locks one agreed byte, which refuses a second.
 * </ul>
 *
 * <p>POSIX drops all of a process's locks on a file when the process closes any descriptor of it.
 * So while a file is locked, its other channels are parked here instead of closed, and used again.
 */
final class WriterLocks {
  static final long FIRST_BYTE = 1L << 62;
  private static final long BYTES = 1L << 60;
  private static final long SINGLE_WRITER_BYTE = FIRST_BYTE + BYTES;

  /** Each lock keeps a descriptor open, so only this many files get one that is merely evidence. */
  private static final int MAX_FILES = 256;

  /** Taking a byte of one's own fails while another process is probing, for some microseconds. */
  private static final int ATTEMPTS = 100;

  private static final Map<Inode, LockedFile> LOCKED = new HashMap<>();

  private static final class LockedFile {
    final Set<Descriptor> writers = new HashSet<>();
    final Map<Descriptor.Access, List<FileChannel>> parked = new EnumMap<>(Descriptor.Access.class);
    boolean showsWriter;
  }

  private WriterLocks() {}

  /** Shows a writer until its descriptor is closed. Returns false if there are too many. */
  static synchronized boolean showWriter(Descriptor file) {
    if (LOCKED.size() >= MAX_FILES && !LOCKED.containsKey(file.inode())) {
      return false;
    }
    LockedFile locked = register(file);
    try {
      for (int attempt = 0; attempt < ATTEMPTS && !locked.showsWriter; attempt++) {
        long position = FIRST_BYTE + ThreadLocalRandom.current().nextLong(BYTES);
        locked.showsWriter = file.channel().tryLock(position, 1, false) != null;
      }
    } catch (IOException noLocksHere) {
      // The boot id is then the only evidence.
    }
    return true;
  }

  /** Returns whether any process shows a writer. */
  static synchronized boolean isWriterShown(Descriptor file) {
    LockedFile locked = LOCKED.get(file.inode());
    if (locked != null && locked.showsWriter) {
      return true;
    }
    try (FileLock probe = file.channel().tryLock(FIRST_BYTE, BYTES, true)) {
      return probe == null;
    } catch (IOException noLocksHere) {
      return false;
    }
  }

  /** Makes a descriptor the file's only writer until it is closed, unless there is one already. */
  static synchronized boolean tryBecomeSingleWriter(Descriptor file) throws IOException {
    if (LOCKED.containsKey(file.inode())
        || file.channel().tryLock(SINGLE_WRITER_BYTE, 1, false) == null) {
      return false;
    }
    register(file);
    return true;
  }

  /** Returns a parked channel of a file, if there is one. */
  static synchronized @Nullable FileChannel reuse(Inode inode, Descriptor.Access access) {
    LockedFile locked = LOCKED.get(inode);
    List<FileChannel> parked = locked == null ? null : locked.parked.get(access);
    return parked == null || parked.isEmpty() ? null : parked.remove(parked.size() - 1);
  }

  /** Closes a descriptor's channels, or parks them if that would drop another's lock. */
  static synchronized void close(Descriptor file, Map<Descriptor.Access, FileChannel> channels) {
    LockedFile locked = LOCKED.get(file.inode());
    if (locked == null) {
      CloseHelper.quietCloseAll(channels.values());
      return;
    }
    channels.forEach(
        (access, channel) ->
            locked.parked.computeIfAbsent(access, none -> new ArrayList<>()).add(channel));
    locked.writers.remove(file);
    if (locked.writers.isEmpty()) {
      LOCKED.remove(file.inode());
      locked.parked.values().forEach(CloseHelper::quietCloseAll);
    }
  }

  private static LockedFile register(Descriptor writer) {
    LockedFile locked = LOCKED.computeIfAbsent(writer.inode(), inode -> new LockedFile());
    locked.writers.add(writer);
    return locked;
  }
}
