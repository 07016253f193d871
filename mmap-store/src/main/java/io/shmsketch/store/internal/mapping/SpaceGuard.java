package io.shmsketch.store.internal.mapping;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Frees the nameless files of one directory once its file system is short of space, which another
 * process may need. The program may still be using those files, so the attempts thin out.
 */
final class SpaceGuard {
  private static final Map<Path, SpaceGuard> GUARDS = new HashMap<>();

  /** By then a {@link Grace} can be cut short. */
  private static final int FIRST_WAIT_TICKS = 2;

  private static final int THINNING = 4;

  private final Path path;
  private final Footprint.Sum nameless = new Footprint.Sum();

  /** Unlike a path, this gives its space without making garbage. */
  private final File directory;

  private long waitTicks = FIRST_WAIT_TICKS;
  private long ticksLeft = FIRST_WAIT_TICKS;

  private SpaceGuard(Path path) {
    this.path = path;
    this.directory = path.toFile();
    Housekeeper.repeat(this::tick);
  }

  /** Begins to watch over a file that has lost its name. */
  static void add(Footprint file) {
    synchronized (GUARDS) {
      SpaceGuard guard =
          GUARDS.computeIfAbsent(Descriptor.directoryOf(file.path()), SpaceGuard::new);
      file.join(guard.nameless);
      guard.waitTicks = FIRST_WAIT_TICKS;
      guard.ticksLeft = Math.min(guard.ticksLeft, FIRST_WAIT_TICKS);
    }
  }

  private boolean tick() {
    synchronized (GUARDS) {
      if (nameless.mappings.get() == 0) {
        GUARDS.remove(path);
        return false;
      }
      if (--ticksLeft > 0 || !isShortOfSpace()) {
        return true;
      }
      ticksLeft = waitTicks;
      waitTicks *= THINNING;
    }
    Grace.cutShort();
    Leftovers.noteGarbage(); // The program may have let go of a file since the last attempt.
    Leftovers.collect("replaced files are using up the space of " + path);
    return true;
  }

  /** A file in memory also counts toward the limit of the container that wrote it. */
  private boolean isShortOfSpace() {
    long bytes = nameless.bytes.get();
    return (directory.getUsableSpace() < 2 * bytes && directory.getTotalSpace() > 0)
        || (Leftovers.strainsContainer(bytes) && isInMemory());
  }

  private boolean isInMemory() {
    try {
      return Files.getFileStore(path).type().equals("tmpfs");
    } catch (IOException unknown) {
      return false;
    }
  }
}
