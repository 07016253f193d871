package io.shmsketch.store.internal.mapping;

import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Shows other processes that this one is writing a file that a machine crash could tear, so that
 * they do not take the file for torn, whichever boot id they see. Each writer locks a byte of its
 * own, far past the end of the file. Nobody ever waits for these locks.
 *
 * <p>A lock proves that there is a writer, but its absence proves nothing. POSIX drops all of a
 * process's locks on a file when the process closes any descriptor of it. The lock is taken again
 * after each close that this library makes, but it cannot know of others.
 */
final class WriterLocks {
  static final long FIRST_BYTE = 1L << 62;
  private static final long BYTES = 1L << 60;

  /** Each lock keeps a descriptor open, and the program needs its descriptors more. */
  private static final int MAX_FILES = 256;

  /** Taking a lock fails while another process is probing, which takes microseconds. */
  private static final int ATTEMPTS = 100;

  private static final Map<Inode, List<Descriptor>> WRITERS = new HashMap<>();
  private static final Map<Inode, FileLock> LOCKS = new HashMap<>();

  private WriterLocks() {}

  /** Locks a file until its descriptor is closed. Returns false if there are too many. */
  static synchronized boolean hold(Descriptor file) {
    if (WRITERS.size() >= MAX_FILES && !WRITERS.containsKey(file.inode())) {
      return false;
    }
    WRITERS.computeIfAbsent(file.inode(), inode -> new ArrayList<>()).add(file);
    renew(file.inode());
    return true;
  }

  static synchronized void forget(Descriptor file) {
    List<Descriptor> writers = WRITERS.get(file.inode());
    if (writers != null && writers.remove(file) && writers.isEmpty()) {
      WRITERS.remove(file.inode());
    }
  }

  /** Takes this process's lock on a file again, if it should have one. */
  static synchronized void renew(Inode inode) {
    FileLock dropped = LOCKS.remove(inode);
    List<Descriptor> writers = WRITERS.get(inode);
    try {
      if (dropped != null && dropped.isValid()) {
        dropped.release(); // The JDK would otherwise remember it.
      }
      for (int i = 0; writers != null && i < ATTEMPTS && !LOCKS.containsKey(inode); i++) {
        long position = FIRST_BYTE + ThreadLocalRandom.current().nextLong(BYTES);
        FileLock lock = writers.get(0).channel().tryLock(position, 1, false);
        if (lock != null) {
          LOCKS.put(inode, lock);
        }
      }
    } catch (IOException | OverlappingFileLockException noLocksHere) {
      // The boot id is then the only evidence.
    }
  }

  /** Returns whether any process holds a writer's lock on a file. */
  static synchronized boolean isHeld(Descriptor file) {
    if (WRITERS.containsKey(file.inode())) {
      return true;
    }
    try (FileLock probe = file.channel().tryLock(FIRST_BYTE, BYTES, true)) {
      return probe == null;
    } catch (IOException | OverlappingFileLockException noLocksHere) {
      return false;
    }
  }
}
