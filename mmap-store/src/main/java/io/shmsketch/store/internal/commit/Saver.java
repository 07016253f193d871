package io.shmsketch.store.internal.commit;

import io.shmsketch.store.internal.mapping.Housekeeper;
import io.shmsketch.store.internal.naming.Permissions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Takes staged commits to the disk, on a thread that exists only while there is one to take.
 *
 * <p>One commit is being written, and at most one waits. A newer one takes the place of the one
 * that waits, and completes its future too. So a slow disk costs no more memory than two copies.
 */
final class Saver {
  /** A caller who ignores the futures learns from the log that a save has taken this long. */
  private static final Duration SLOW = Duration.ofMinutes(1);

  private record Task(Generation staged, CompletableFuture<Void> durable) {}

  private final Stage stage;
  private final Path saved;

  /** Held during a save, by the thread or by a caller who must wait for the disk. */
  private final Object disk = new Object();

  private @Nullable Task waiting;
  private boolean hasThread;
  private boolean failed;
  private long warnAtNanos;

  Saver(Stage stage, Path saved) {
    this.stage = stage;
    this.saved = saved;
  }

  /** Queues a commit that is newer than all before it. Does not start the thread. */
  CompletableFuture<Void> add(Generation staged) throws IOException {
    Task overtaken;
    CompletableFuture<Void> durable;
    synchronized (this) {
      overtaken = waiting;
      durable = overtaken == null ? new CompletableFuture<>() : overtaken.durable;
      waiting = new Task(staged, durable);
    }
    if (overtaken != null) {
      overtaken.staged.remove();
    }
    return durable.copy(); // What one caller does to its future must not reach another's.
  }

  /** Returns whether the last save failed. */
  synchronized boolean hasFailed() {
    return failed;
  }

  synchronized void saveInBackground() {
    if (!hasThread) {
      warnAtNanos = System.nanoTime() + SLOW.toNanos();
      Thread thread = new Thread(null, this::run, "shmsketch-commit", 0, false);
      thread.setDaemon(true);
      thread.start();
      hasThread = true;
    } else if (System.nanoTime() - warnAtNanos > 0) {
      warnAtNanos = System.nanoTime() + SLOW.toNanos();
      Housekeeper.warn("no commit has reached " + saved + " for a minute; its disk is slow");
    }
  }

  /** Returns when every commit so far is durable. One that could not be saved is tried again. */
  void saveNow() throws IOException {
    synchronized (disk) {
      Task task = takeWaiting();
      if (task == null) {
        return;
      }
      try {
        save(task.staged);
      } catch (IOException | RuntimeException | Error e) {
        IOException failure =
            new IOException("cannot save the commit in " + saved + ": " + e.getMessage(), e);
        boolean isOvertaken = noteFailure(task.staged);
        task.durable.completeExceptionally(failure);
        if (isOvertaken) {
          task.staged.remove();
        }
        throw failure;
      }
      noteSuccess();
      task.durable.complete(null);
    }
  }

  /** As {@link #saveNow}, after which nothing touches the files: they may have a new owner. */
  void finish() throws IOException {
    synchronized (disk) {
      try {
        saveNow();
      } finally {
        var unused = takeWaiting();
      }
    }
  }

  private void run() {
    boolean newerWaits = true;
    while (newerWaits) {
      Task tried = peekWaiting();
      try {
        saveNow();
      } catch (IOException e) {
        Housekeeper.warn(String.valueOf(e.getMessage()));
      }
      newerWaits = goesOnAfter(tried);
    }
  }

  private void save(Generation staged) throws IOException {
    Generation target = new Generation(saved, staged.number());
    if (!Files.exists(target.directory())) { // An earlier attempt may have failed after this.
      target.createDurably(Permissions.require(staged.directory()).mode(), staged::copyTo);
    }
    target.supersedeOthers();
    try {
      stage.removeSaved(staged);
    } catch (NoSuchFileException storeIsGone) {
      // The commit is durable all the same, and the next one will report the loss.
    }
  }

  private synchronized @Nullable Task peekWaiting() {
    return waiting;
  }

  private synchronized @Nullable Task takeWaiting() {
    Task task = waiting;
    waiting = null;
    return task;
  }

  /** The thread does not try a failed commit again. The next commit does, or the close. */
  private synchronized boolean goesOnAfter(@Nullable Task tried) {
    hasThread = waiting != null && (tried == null || !waiting.staged.equals(tried.staged));
    return hasThread;
  }

  private synchronized void noteSuccess() {
    failed = false;
    warnAtNanos = System.nanoTime() + SLOW.toNanos();
  }

  /** Keeps a commit for another attempt, and for a resume. Returns true if a newer one waits. */
  private synchronized boolean noteFailure(Generation staged) {
    failed = true;
    if (waiting != null) {
      return true;
    }
    waiting = new Task(staged, new CompletableFuture<>());
    return false;
  }
}
