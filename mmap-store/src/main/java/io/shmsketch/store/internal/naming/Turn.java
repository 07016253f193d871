package io.shmsketch.store.internal.naming;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.shmsketch.store.internal.mapping.Housekeeper;
import io.shmsketch.store.internal.mapping.Uninterruptible;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Lets one process at a time make a file that several want, so that a fleet that starts together
 * needs the space for one copy. The others wait, and then find the work done.
 *
 * <p>A turn only saves space; {@link Naming} decides every race without it. So it need not be
 * airtight, and it blocks nobody for long. It is an empty file whose holder keeps its time fresh,
 * and anyone takes over a turn whose holder has been dead or stopped for a moment.
 */
public final class Turn implements Closeable {
  static final long PATIENCE_MILLIS = 4 * Housekeeper.TICK_MILLIS;
  private static final int MAX_POLL_MILLIS = 10;

  private final Path path;
  private volatile boolean held;

  private Turn(Path path, boolean held) {
    this.path = path;
    this.held = held;
  }

  /** Waits for the turn to make a sketch's file, or goes on without one if it cannot be had. */
  public static Turn take(Path sketch) throws IOException {
    Path path =
        FileNames.hidden(
            sketch, ".shm-" + (Files.exists(sketch) ? FileNames.REBUILD : FileNames.CREATE));
    try {
      while (!tryCreate(path)) {
        if (!removeIfAbandoned(path)) {
          Uninterruptible.sleep(1 + ThreadLocalRandom.current().nextInt(MAX_POLL_MILLIS));
        }
      }
    } catch (FileSystemException notOurs) { // Making the file itself will say what is wrong.
      return new Turn(path, false);
    }
    Turn turn = new Turn(path, true);
    Housekeeper.repeat(turn::refresh);
    return turn;
  }

  static boolean removeIfAbandoned(Path path) throws IOException {
    try {
      long age =
          System.currentTimeMillis() - Files.getLastModifiedTime(path, NOFOLLOW_LINKS).toMillis();
      return Math.abs(age) > PATIENCE_MILLIS && Files.deleteIfExists(path);
    } catch (NoSuchFileException released) {
      return true;
    }
  }

  private static boolean tryCreate(Path path) throws IOException {
    try {
      Files.createFile(path);
      return true;
    } catch (FileAlreadyExistsException taken) {
      return false;
    }
  }

  private boolean refresh() {
    try {
      if (held) {
        Files.getFileAttributeView(path, BasicFileAttributeView.class, NOFOLLOW_LINKS)
            .setTimes(FileTime.from(Instant.now()), null, null);
      }
      return held;
    } catch (IOException takenOver) {
      return false;
    }
  }

  @Override
  public void close() {
    try {
      if (held) {
        held = false;
        Files.deleteIfExists(path);
      }
    } catch (IOException takenOverByAnotherUser) {
      // It is that user's to remove.
    }
  }
}
