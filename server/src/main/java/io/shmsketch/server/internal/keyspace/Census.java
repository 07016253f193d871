package io.shmsketch.server.internal.keyspace;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.attribute.FileTime;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Knows when the {@link Index} lacks no file, so that an absent key need not be looked for on disk.
 *
 * <p>Once the directory has been still for a while, another thread lists it. If the index has every
 * name, it is complete for as long as the directory's time of change stays the same. That is read
 * once in a client's turn, and so after all the commands of the turn were sent.
 */
final class Census {
  /** A file system may give one time of change to everything that happens within so long. */
  private static final long STILL_MILLIS = 2000;

  private final DirectoryWatch directory;
  private final Executor worker;

  /** The directory's time of change before the latest listing. */
  private @Nullable FileTime listedAt;

  private @Nullable CompletableFuture<Set<String>> listing;
  private boolean agreed;
  private long checkedInTurn;
  private boolean unchanged;

  Census(DirectoryWatch directory, Executor worker) {
    this.directory = directory;
    this.worker = worker;
  }

  /** Must follow when the index drops a name. */
  void doubt() {
    agreed = false;
  }

  /** Returns true only if every file has one of the index's names. */
  boolean isComplete(Set<String> known, long turn) throws IOException {
    if (checkedInTurn != turn) {
      check(known);
      checkedInTurn = turn;
    }
    return agreed && unchanged;
  }

  private void check(Set<String> known) throws IOException {
    if (listing != null && listing.isDone()) {
      agreed = !listing.isCompletedExceptionally() && known.containsAll(listing.join());
      listing = null;
    }
    FileTime changed = directory.lastChange();
    unchanged = changed.equals(listedAt);
    if (!unchanged
        && listing == null
        && System.currentTimeMillis() - changed.toMillis() > STILL_MILLIS) {
      listedAt = changed;
      agreed = false;
      listing = CompletableFuture.supplyAsync(this::list, worker);
    }
  }

  private Set<String> list() {
    try {
      return directory.list();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
