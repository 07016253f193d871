package io.shmsketch.store.internal.mapping;

import java.io.File;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * What one open file has mapped, and the bounds on all that the process has mapped.
 *
 * <p>A mapping can outlive its use. Before Java 22, only the garbage collector can unmap a buffer
 * that other threads have seen, and on any version a retired sketch stays mapped for whoever may
 * still query it. A program that makes no garbage has no collections, so it would keep every file
 * that was ever replaced. This class therefore asks for a collection itself, but only when such
 * leftovers threaten the file system's space or the kernel's limit on mappings.
 */
final class Footprint {
  private static final Cleaner CLEANER =
      Cleaner.create(task -> Housekeeper.daemon("shmsketch-cleaner", task));

  /** A collection is due when this many files have fallen out of use since the last one. */
  private static final int MAX_UNUSED_FILES = 2048;

  /** It is also due when several files without a name take this much space. */
  private static final long MAX_NAMELESS_BYTES = 64 << 20;

  /** The JVM needs mappings too, for threads and its heap, and it dies without them. */
  private static final int RESERVED_MAPPINGS = 4096;

  private static final int DEFAULT_MAX_MAPPINGS = 65_530;
  private static final long UNMAPPING_MILLIS = 50;

  /** Files that were closed, or lost their names, since the last collection. */
  private static final Set<Footprint> UNUSED = new HashSet<>();

  /** The action of a listener that has not been set. */
  static final Runnable NOTHING = () -> {};

  private static int mappings;

  /** How many files have lost their names since the last collection. */
  private static int namelessFiles;

  private static long namelessBytes;
  private static int maxMappings;
  private static volatile long lastCollection = System.nanoTime();

  private final Path path;
  private int chunks;
  private long bytes;
  private boolean nameless;
  private volatile Runnable onUnmapped = NOTHING;

  Footprint(Path path) {
    this.path = path;
  }

  /** Runs an action when an object has been collected, unless it has been run by hand before. */
  static Cleaner.Cleanable whenCollected(Object object, Runnable action) {
    return CLEANER.register(object, action);
  }

  /** Checks that the process can afford one more mapping, after collecting if that is due. */
  void beforeMapping() throws IOException {
    collectIfDue();
    if (isAtLimit()) {
      collectAndWait();
      if (isAtLimit()) {
        throw new FileSystemException(
            path.toString(),
            null,
            "this process has mapped as many files as the kernel allows; close some sketches, or"
                + " raise the vm.max_map_count setting");
      }
    }
  }

  void mapped(long chunkBytes) {
    change(1, chunkBytes);
  }

  void unmapped(long chunkBytes) {
    change(-1, -chunkBytes);
    if (!isMapped()) {
      onUnmapped.run();
    }
  }

  /** Sets what to run once nothing of the file is mapped. */
  void whenUnmapped(Runnable action) {
    onUnmapped = action;
    if (!isMapped()) {
      action.run();
    }
  }

  private void change(int byChunks, long byBytes) {
    synchronized (Footprint.class) {
      chunks += byChunks;
      mappings += byChunks;
      bytes += byBytes;
      namelessBytes += nameless ? byBytes : 0;
      if (chunks == 0) {
        UNUSED.remove(this);
      }
    }
  }

  private boolean isMapped() {
    synchronized (Footprint.class) {
      return chunks > 0;
    }
  }

  /** Notes that the file's handle was closed. */
  void closed() {
    synchronized (Footprint.class) {
      if (chunks > 0) {
        UNUSED.add(this);
      }
    }
  }

  /** Notes that the file has no name any more, so that only its mappings keep its space in use. */
  void lostName() {
    synchronized (Footprint.class) {
      if (nameless || chunks == 0) {
        return;
      }
      nameless = true;
      namelessBytes += bytes;
      namelessFiles++;
      UNUSED.add(this);
    }
    Housekeeper.repeat(new SpaceGuard());
  }

  /** Frees the space of nameless files, if this process has any, before space is found short. */
  static void reclaimSpace() throws IOException {
    if (namelessBytes() > 0) {
      collectAndWait();
    }
  }

  static void collectIfDue() {
    synchronized (Footprint.class) {
      if (UNUSED.size() < MAX_UNUSED_FILES
          && (namelessFiles < 2 || namelessBytes < MAX_NAMELESS_BYTES)) {
        return;
      }
    }
    collect();
  }

  /** One collection serves all the files that ask for one in the same tick. */
  private static void collectUnlessJustDone() {
    if (System.nanoTime() - lastCollection
        > TimeUnit.MILLISECONDS.toNanos(Housekeeper.TICK_MILLIS / 2)) {
      collect();
    }
  }

  private static void collect() {
    synchronized (Footprint.class) {
      UNUSED.clear();
      namelessFiles = 0;
    }
    System.gc();
    lastCollection = System.nanoTime();
  }

  /** Other threads unmap what a collection finds, a moment later. */
  private static void collectAndWait() throws IOException {
    collect();
    Uninterruptible.sleep(UNMAPPING_MILLIS);
  }

  private static synchronized long namelessBytes() {
    return namelessBytes;
  }

  private static synchronized boolean isAtLimit() {
    if (mappings < RESERVED_MAPPINGS) {
      return false;
    }
    if (maxMappings == 0) {
      try {
        maxMappings =
            Integer.parseInt(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).get(0));
      } catch (IOException hiddenOrNotLinux) {
        maxMappings = DEFAULT_MAX_MAPPINGS;
      }
    }
    return mappings >= maxMappings - RESERVED_MAPPINGS;
  }

  /**
   * Collects while this nameless file is mapped and its file system is short of space, which
   * another process may need. The program may still be using the file, so the attempts thin out.
   */
  private final class SpaceGuard implements BooleanSupplier {
    private static final int THINNING = 4;

    private final File directory = Descriptor.directoryOf(path).toFile();
    private long ticks;
    private long nextAttempt = 1;

    @Override
    public boolean getAsBoolean() {
      collectIfDue();
      if (isMapped() && ++ticks >= nextAttempt && isShortOfSpace()) {
        nextAttempt = ticks * THINNING;
        collectUnlessJustDone();
      }
      return isMapped();
    }

    private boolean isShortOfSpace() {
      return directory.getUsableSpace() < 2 * namelessBytes() && directory.getTotalSpace() > 0;
    }
  }
}
