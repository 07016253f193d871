package io.shmsketch.server.internal.keyspace;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.store.FileAccess;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Opens the files of entries when they are needed, follows those that are replaced, and closes the
 * least used when too many are open.
 */
final class OpenSketches {
  private final SketchStore store;
  private final FileAccess access;
  private final int maxOpen;

  /**
   * Closing may read a whole file, so it is left to the thread that runs the long commands. That
   * thread works in order, so no handle is closed under such a command either.
   */
  private final Executor closer;

  /** An entry that comes to the front is closed, unless it was used since it last did. */
  private final Queue<Entry> opened = new ArrayDeque<>();

  /** Counts the clients' turns. A table that is absent is looked for once in each. */
  long turn = 1;

  OpenSketches(SketchStore store, FileAccess access, int maxOpen, Executor closer) {
    this.store = store;
    this.access = access;
    this.maxOpen = maxOpen;
    this.closer = closer;
  }

  /** Returns the sketch that has an entry's name now, if any has. */
  @Nullable Sketch get(Entry entry) throws IOException {
    Sketch sketch = entry.sketch;
    entry.used = true;
    return sketch != null && sketch.isLive() ? sketch : reopen(entry);
  }

  /** Creates a sketch, or opens whichever one another process has just created under the name. */
  Sketch create(Entry entry, SketchSpec<?> spec) throws IOException {
    while (true) {
      release(entry);
      try {
        Sketch created = store.openOrCreate(entry.name, spec);
        return keep(entry, created, inodeOf(entry.name));
      } catch (SpecMismatchException createdByAnother) {
        Sketch other = get(entry);
        if (other != null) {
          return other;
        }
      }
    }
  }

  /** Returns one of the server's own tables, if it has been created. */
  <T extends Sketch> @Nullable T table(Entry entry, Class<T> type) throws IOException {
    if (entry.sketch == null && entry.soughtInTurn == turn) {
      return null;
    }
    Sketch sketch = get(entry);
    entry.soughtInTurn = sketch == null ? turn : 0;
    if (sketch != null && !type.isInstance(sketch)) {
      throw new IOException(
          "the server needs the name '%s' for a table of its own, but a %s has it"
              .formatted(entry.name, sketch.spec().typeName()));
    }
    return type.cast(sketch);
  }

  <T extends Sketch> T tableOrCreate(Entry entry, Class<T> type, SketchSpec<T> spec)
      throws IOException {
    T table;
    while ((table = table(entry, type)) == null) {
      create(entry, spec);
    }
    return table;
  }

  SketchFile file(String name) {
    return SketchFile.at(store.pathOf(name), access);
  }

  boolean exists(String name) {
    return Files.exists(store.pathOf(name));
  }

  /** A handle goes on working when its file is moved by hand, so this looks at the name itself. */
  void releaseIfMoved(Entry entry) throws IOException {
    if (entry.sketch != null && !Objects.equals(entry.inode, inodeOf(entry.name))) {
      release(entry);
    }
  }

  void release(Entry entry) {
    Sketch sketch = entry.sketch;
    entry.sketch = null;
    entry.file = null;
    if (sketch != null) {
      closer.execute(sketch::close);
    }
  }

  /** Closes what is over the limit. Call it between commands, since one may hold many sketches. */
  void trim() {
    while (opened.size() > maxOpen) {
      Entry entry = opened.remove();
      if (entry.used && entry.sketch != null) {
        entry.used = false;
        opened.add(entry);
      } else {
        entry.queued = false;
        release(entry);
      }
    }
  }

  private @Nullable Sketch reopen(Entry entry) throws IOException {
    release(entry);
    try {
      Object inode = exists(entry.name) ? inodeOf(entry.name) : null;
      return inode == null ? null : keep(entry, open(entry.name), inode);
    } catch (NoSuchFileException deletedMeanwhile) {
      return null;
    }
  }

  /** A single-writer sketch is only read, since opening it to write would lock its writer out. */
  private Sketch open(String name) throws IOException {
    try {
      Sketch reader = file(name).openReadOnly(Sketch.class);
      if (reader.spec().isSingleWriter()) {
        return reader;
      }
      reader.close();
    } catch (SketchFormatException damaged) {
      // The store restores it if it can, and otherwise says what is wrong.
    }
    return store.open(name, Sketch.class);
  }

  private Sketch keep(Entry entry, Sketch sketch, @Nullable Object inode) {
    entry.sketch = sketch;
    entry.file = file(entry.name);
    entry.inode = inode;
    if (!entry.queued && !entry.isTable()) {
      entry.queued = true;
      opened.add(entry);
    }
    return sketch;
  }

  @Nullable Object inodeOf(String name) throws IOException {
    Path path = store.pathOf(name);
    try {
      return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    } catch (NoSuchFileException absent) {
      return null;
    }
  }
}
