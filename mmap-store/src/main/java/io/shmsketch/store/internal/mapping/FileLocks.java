package io.shmsketch.store.internal.mapping;

import io.shmsketch.store.internal.mapping.Descriptor.Access;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The file locks by which processes learn of each other. Nobody ever waits for one, and the kernel
 * drops them when a process dies.
 *
 * <ul>
 *   <li>The maker of a draft locks its content, to show that it is alive.
 *   <li>Each writer of a file that a machine crash could tear locks a byte of its own, far past the
 *       end, so that others do not take the file for torn, whichever boot id they see. Such a lock
 *       proves that there is a writer, but its absence proves nothing.
 *   <li>The writer of a single-writer sketch locks one agreed byte, which refuses a second.
 * </ul>
 *
 * <p>POSIX drops all of a process's locks on a file when the process closes any descriptor of it.
 * So while a file is locked, its other channels are parked here instead of closed, and used again.
 * The lock may belong to another class loader's copy of this class. What all copies share is the
 * JVM's own table of locks, so each holder also takes a <em>marker</em>, a shared lock that stops
 * nobody. To ask for the markers' whole range then fails if, and only if, this JVM has one.
 */
final class FileLocks {
  private static final long RANGE = 1L << 60;
  private static final long WRITERS = 1L << 62;
  private static final long SINGLE_WRITER = WRITERS + RANGE;
  private static final long MARKERS = SINGLE_WRITER + RANGE;

  /** Each lock keeps a descriptor open, so only this many files get one that is merely evidence. */
  private static final int MAX_FILES = 256;

  /** Taking a byte of one's own fails while another process is probing, for some microseconds. */
  private static final int ATTEMPTS = 100;

  /** Guards all of this class. A literal is the same object in every class loader. */
  private static final Object JVM_WIDE = "io.shmsketch.store.FileLocks";

  /** By inode, each file that is locked here or has channels parked. */
  private static final Map<Object, LockedFile> FILES = new HashMap<>();

  private record Parked(Access access, FileChannel channel) {}

  private static final class LockedFile {
    final Map<Descriptor, List<FileLock>> holders = new HashMap<>();
    final List<Parked> parked = new ArrayList<>();
    boolean retrying;
  }

  private FileLocks() {}

  /** Locks a file's content until its descriptor is closed, unless somebody has. */
  static boolean tryLockContent(Descriptor file) throws IOException {
    return tryHold(file, 0, WRITERS);
  }

  /** Makes a descriptor the file's only writer until it is closed, unless there is one already. */
  static boolean tryBecomeSingleWriter(Descriptor file) throws IOException {
    return tryHold(file, SINGLE_WRITER, 1);
  }

  /** Shows a writer until its descriptor is closed. Returns false if it cannot. */
  static boolean showWriter(Descriptor file) {
    synchronized (JVM_WIDE) {
      boolean affordable = FILES.size() < MAX_FILES || FILES.containsKey(file.inode());
      try {
        for (int attempt = 0; affordable && attempt < ATTEMPTS; attempt++) {
          if (tryHold(file, anyByteOf(WRITERS), 1)) {
            return true;
          }
        }
      } catch (IOException noLocksHere) {
        // The boot id is then the only evidence.
      }
      return false;
    }
  }

  /** Returns whether any process shows a writer. */
  static boolean isWriterShown(Descriptor file) {
    synchronized (JVM_WIDE) {
      try (FileLock probe = file.channel().tryLock(WRITERS, RANGE, true)) {
        return probe == null;
      } catch (OverlappingFileLockException inThisJvm) {
        return true;
      } catch (IOException noLocksHere) {
        return false;
      }
    }
  }

  /** Returns a parked channel of a file, if there is one. */
  static @Nullable FileChannel reuse(Inode inode, Access access) {
    synchronized (JVM_WIDE) {
      LockedFile file = FILES.get(inode);
      for (int i = 0; file != null && i < file.parked.size(); i++) {
        if (file.parked.get(i).access == access) {
          return file.parked.remove(i).channel;
        }
      }
      return null;
    }
  }

  /** Gives up a descriptor's locks, and closes its channels as soon as that drops no other's. */
  static void close(Descriptor descriptor, Map<Access, FileChannel> channels) {
    synchronized (JVM_WIDE) {
      LockedFile file = fileOf(descriptor.inode());
      CloseHelper.quietCloseAll(file.holders.remove(descriptor));
      for (Map.Entry<Access, FileChannel> open : channels.entrySet()) {
        file.parked.add(new Parked(open.getKey(), open.getValue()));
      }
      closeWhenUnlocked(descriptor.inode(), file);
    }
  }

  /** As {@link #close}, for a channel that turned out to be of some other file. */
  static void closeStray(Access access, FileChannel channel) {
    synchronized (JVM_WIDE) {
      LockedFile file = fileOf(channel);
      file.parked.add(new Parked(access, channel));
      closeWhenUnlocked(channel, file);
    }
  }

  private static boolean tryHold(Descriptor file, long position, long bytes) throws IOException {
    synchronized (JVM_WIDE) {
      FileLock lock;
      try {
        lock = file.channel().tryLock(position, bytes, false);
      } catch (OverlappingFileLockException inThisJvm) {
        return false;
      }
      if (lock == null) {
        return false;
      }
      Map<Descriptor, List<FileLock>> holders = fileOf(file.inode()).holders;
      List<FileLock> held = holders.getOrDefault(file, new ArrayList<>());
      holders.put(file, held);
      held.add(lock);
      FileLock marker = null;
      for (int attempt = 0; marker == null && attempt < ATTEMPTS; attempt++) {
        marker = file.channel().tryLock(anyByteOf(MARKERS), 1, true);
      }
      held.add(marker);
      return true;
    }
  }

  /** A holder here comes by when it closes. One in another class loader does not. */
  private static void closeWhenUnlocked(Object key, LockedFile file) {
    if (awaitsOtherLoader(key, file) && !file.retrying) {
      file.retrying = true;
      Housekeeper.repeat(
          () -> {
            synchronized (JVM_WIDE) {
              file.retrying = awaitsOtherLoader(key, file);
              return file.retrying;
            }
          });
    }
  }

  /** Closes the parked channels, unless this JVM has the file locked. */
  private static boolean awaitsOtherLoader(Object key, LockedFile file) {
    if (!file.holders.isEmpty()) {
      return false;
    }
    if (!file.parked.isEmpty() && isMarked(file.parked.get(0))) {
      return true;
    }
    for (Parked parked : file.parked) {
      CloseHelper.quietClose(parked.channel);
    }
    file.parked.clear();
    FILES.remove(key, file);
    return false;
  }

  /** A channel that only appends cannot ask for a shared lock. */
  private static boolean isMarked(Parked any) {
    try (FileLock probe = any.channel.tryLock(MARKERS, RANGE, any.access != Access.APPEND)) {
      return false;
    } catch (OverlappingFileLockException inThisJvm) {
      return true;
    } catch (IOException noLocksHere) {
      return false;
    }
  }

  private static LockedFile fileOf(Object key) {
    LockedFile file = FILES.getOrDefault(key, new LockedFile());
    FILES.put(key, file);
    return file;
  }

  private static long anyByteOf(long range) {
    return range + ThreadLocalRandom.current().nextLong(RANGE);
  }
}
