package io.shmsketch.server.internal.keyspace;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The files of keys that a command has deleted. The keys are gone for clients at once, so the files
 * can go one at a time while others are served.
 */
public final class Deletion {
  private final Index index;
  private final Queue<Entry> doomed = new ArrayDeque<>(1);
  private @Nullable IOException failure;

  Deletion(Index index) {
    this.index = index;
  }

  void add(Entry entry) {
    entry.doomed = true;
    doomed.add(entry);
  }

  /** Spares the files that have not gone yet. */
  public void cancel() {
    doomed.forEach(entry -> entry.doomed = false);
    doomed.clear();
  }

  /** Deletes one file, and returns whether none is left. It tries them all before it fails. */
  public boolean step() throws IOException {
    Entry entry = doomed.poll();
    try {
      if (entry != null) {
        index.delete(entry);
      }
    } catch (IOException e) {
      failure = e;
    }
    if (doomed.isEmpty() && failure != null) {
      throw failure;
    }
    return doomed.isEmpty();
  }
}
