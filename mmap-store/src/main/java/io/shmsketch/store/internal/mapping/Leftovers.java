package io.shmsketch.store.internal.mapping;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Bounds what stays mapped of files that are no longer in use.
 *
 * <p>A <em>plain</em> mapping is unmapped by the garbage collector, since nothing else knows that
 * no thread is using it. A program that makes no garbage has no collections, so it would keep every
 * file that was ever replaced. From Java 22 a mapping can instead belong to an arena, which unmaps
 * it safely on request, but checks every access, and so makes a small update a third slower.
 *
 * <p>So where there are arenas, a mapping is plain only if the process can afford never to get it
 * back, and no collection is ever asked for. Where there are none, one is asked for as a last
 * resort, when leftovers are about to use up the file system's space or the kernel's mappings.
 */
final class Leftovers {
  /** The system property that forbids asking for a collection, if it is "false". */
  private static final String MAY_COLLECT = "shmsketch.mayCollect";

  /** Plain mappings may hold this part of the free space, where there are arenas. */
  private static final int PLAIN_SHARE_OF_SPACE = 4;

  // Leftovers of this many mappings or bytes make every new mapping an arena's.
  private static final int PLAIN_UNUSED_MAPPINGS = 1024;
  private static final long PLAIN_NAMELESS_BYTES = 256 << 20;

  /** Leftovers may take this part of the kernel's mappings, or of a container's memory. */
  private static final int SHARE_OF_LIMIT = 4;

  /** The JVM needs mappings too, for threads and its heap, and it dies without them. */
  private static final int RESERVED_MAPPINGS = 4096;

  private static final long UNMAPPING_MILLIS = 50;

  /** Whether a file has fallen out of use since the last collection. */
  private static final AtomicBoolean NEW_GARBAGE = new AtomicBoolean();

  private static volatile boolean refusalLogged;

  /** These are apart because most programs never need them. */
  private static final class Limits {
    static final long MAPPINGS = read("/proc/sys/vm/max_map_count", 65_530);
    static final long MEMORY =
        read(
            "/sys/fs/cgroup/memory.max",
            read("/sys/fs/cgroup/memory/memory.limit_in_bytes", Long.MAX_VALUE));

    private static long read(String file, long otherwise) {
      try {
        return Long.parseLong(Files.readAllLines(Path.of(file)).get(0));
      } catch (IOException | NumberFormatException hiddenOrUnlimited) {
        return otherwise;
      }
    }
  }

  private Leftovers() {}

  /** Returns whether the process can afford never to get back a mapping of so many bytes. */
  static boolean canAffordPlain(Path file, long bytes) {
    return Footprint.UNUSED.mappings.get() < PLAIN_UNUSED_MAPPINGS
        && Footprint.NAMELESS.plainBytes.get() < PLAIN_NAMELESS_BYTES
        && Footprint.MAPPED.plainBytes.get() + bytes
            <= Descriptor.directoryOf(file).toFile().getUsableSpace() / PLAIN_SHARE_OF_SPACE;
  }

  /** Checks that the process can have one more mapping, after freeing leftovers if need be. */
  static void requireMapping(Path file) throws IOException {
    if (Footprint.MAPPED.mappings.get() < RESERVED_MAPPINGS) {
      return;
    }
    BooleanSupplier atLimit =
        () -> Footprint.MAPPED.mappings.get() >= Limits.MAPPINGS - RESERVED_MAPPINGS;
    if (Footprint.UNUSED.mappings.get() >= Limits.MAPPINGS / SHARE_OF_LIMIT) {
      collect("closed files are using up the mappings that the kernel allows");
    }
    if (atLimit.getAsBoolean() && Footprint.UNUSED.mappings.get() > 0) {
      reclaim(atLimit, "this process has run out of mappings");
    }
    if (atLimit.getAsBoolean()) {
      throw new FileSystemException(
          file.toString(),
          null,
          "this process has mapped as many files as the kernel allows; close some sketches, or"
              + " raise the vm.max_map_count setting");
    }
  }

  /** Frees the space of nameless files, if that could give a directory so many free bytes. */
  static void reclaimSpace(File directory, long bytes) throws IOException {
    if (directory.getUsableSpace() + Footprint.NAMELESS.bytes.get() >= bytes) {
      reclaim(() -> directory.getUsableSpace() < bytes, directory + " has run out of space");
    }
  }

  /** Returns whether so many bytes in memory are too many for this process's container. */
  static boolean strainsContainer(long bytes) {
    return bytes > Limits.MEMORY / SHARE_OF_LIMIT;
  }

  static void noteGarbage() {
    NEW_GARBAGE.set(true);
  }

  private static void reclaim(BooleanSupplier isShort, String reason) throws IOException {
    if (Grace.cutShort() && isShort.getAsBoolean()) {
      Uninterruptible.sleep(Grace.LEAST_MILLIS);
      Grace.cutShort();
    }
    if (isShort.getAsBoolean() && collect(reason)) {
      Uninterruptible.sleep(UNMAPPING_MILLIS); // Other threads unmap what a collection finds.
    }
  }

  /** Asks for a collection if that is allowed and could help, and returns whether it did. */
  static boolean collect(String reason) {
    if (Jdk.HAS_ARENAS || !NEW_GARBAGE.getAndSet(false)) {
      return false;
    }
    if ("false".equalsIgnoreCase(System.getProperty(MAY_COLLECT))) {
      if (!refusalLogged) {
        refusalLogged = true;
        Housekeeper.warn(
            "%s, and %s forbids the garbage collection that would unmap old files"
                .formatted(reason, MAY_COLLECT));
      }
      return false;
    }
    Housekeeper.warn(
        "forcing a garbage collection to unmap old files, because %s; Java 22 needs none, and -D%s=false forbids it"
            .formatted(reason, MAY_COLLECT));
    System.gc();
    return true;
  }
}
