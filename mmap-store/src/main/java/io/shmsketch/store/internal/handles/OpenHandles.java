package io.shmsketch.store.internal.handles;

import io.shmsketch.Sketch;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.internal.mapping.Grace;
import io.shmsketch.store.internal.mapping.MappedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The handles that a store has given out. All who open a name get the same handle, for as long as
 * its file has the name.
 *
 * <p>A retired handle is held only weakly, so that a collection can free its file, and it is closed
 * after a {@link Grace}. One whose file was moved or removed by hand stays open, since it may hold
 * the only copy of some updates.
 */
public final class OpenHandles {
  /** Opens the sketch of a name anew. */
  public interface Opener<T extends Sketch> {
    Opened<T> open() throws IOException;
  }

  private final Map<Path, Opened<?>> latest = new HashMap<>();

  /** Every handle that is neither retired nor closed, with the name that it was opened by. */
  private final Map<Opened<?>, Path> held = new LinkedHashMap<>();

  /** Those of them whose files were removed by hand. */
  private final Map<Path, Set<Opened<?>>> removed = new HashMap<>();

  private final Map<Sketch, Boolean> retired = new WeakHashMap<>();
  private boolean closed;

  /** Returns the handle of a name, and counts the caller as one more user of it. */
  public <T extends Sketch> Opened<T> open(
      Path name, Class<T> type, @Nullable Spec<?> wanted, Opener<T> opener) throws IOException {
    while (true) {
      Opened<?> known = latest(name);
      if (known != null && known.sketch().isLive() && known.file().inode().isAt(name)) {
        Opened.requireMatch(name, (Spec<?>) known.sketch().spec(), type, wanted);
        if (known.file().addUser()) {
          return new Opened<>(type.cast(known.sketch()), known.first());
        }
      }
      Opened<T> opened = opener.open();
      // A reader of a draft that it may not rename finds the same file again.
      if (known != null
          && known.file().inode().equals(opened.file().inode())
          && !known.file().isRemoved()
          && known.file().addUser()) {
        opened.close();
        return new Opened<>(type.cast(known.sketch()), known.first());
      }
      if (register(name, known, opened)) {
        return opened;
      }
      opened.close();
    }
  }

  /** Returns each handle that is not retired, with the name that it was opened by. */
  public synchronized Map<Opened<?>, Path> all() {
    requireOpen();
    return new LinkedHashMap<>(held);
  }

  /**
   * Lets go of the handles of a name whose files were removed by hand, once their loss has been
   * reported or the caller has put something else there.
   *
   * @param evenLatest whether to include one that no later handle has superseded
   */
  public synchronized void forgetRemoved(Path name, boolean evenLatest) {
    for (Opened<?> handle : List.copyOf(removed.getOrDefault(name, Set.of()))) {
      if (evenLatest || !handle.equals(latest.get(name))) {
        retire(name, handle);
      }
    }
  }

  public synchronized void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the store is closed");
    }
  }

  /** Closes every handle, whoever is still using it. */
  public void close() {
    List<Sketch> all;
    synchronized (this) {
      closed = true;
      all = new ArrayList<>(retired.keySet());
      for (Opened<?> handle : held.keySet()) {
        all.add(handle.sketch());
      }
    }
    for (Sketch sketch : all) {
      closeForAllUsers(sketch);
    }
  }

  private synchronized @Nullable Opened<?> latest(Path name) {
    requireOpen();
    return latest.get(name);
  }

  /** Returns false if another thread has registered a handle for the name meanwhile. */
  private boolean register(Path name, @Nullable Opened<?> known, Opened<?> opened) {
    synchronized (this) {
      Opened<?> now = latest.get(name);
      if (closed || (now != null && !now.equals(known))) {
        return false;
      }
      latest.put(name, opened);
      held.put(opened, name);
    }
    opened.file().listen(() -> review(name, opened));
    if (opened.file().isRemoved()) {
      review(name, opened);
    }
    return true;
  }

  /** Is called when a handle has been closed, or its file has lost its last name. */
  private synchronized void review(Path name, Opened<?> handle) {
    if (handle.file().memory().isClosed()) {
      forget(name, handle);
    } else if (!handle.file().isRemoved()) {
      return; // That was a file that the handle has left behind.
    } else if (handle.file().wasRemovedByHand() && !handle.sketch().isReadOnly()) {
      if (held.containsKey(handle)) {
        removed.computeIfAbsent(name, none -> new HashSet<>()).add(handle);
      }
    } else {
      retire(name, handle);
    }
  }

  private void retire(Path name, Opened<?> handle) {
    if (forget(name, handle)) {
      retired.put(handle.sketch(), true);
      Grace.closeLater(handle.file().memory(), () -> true);
    }
  }

  private boolean forget(Path name, Opened<?> handle) {
    latest.remove(name, handle);
    Set<Opened<?>> lost = removed.get(name);
    if (lost != null && lost.remove(handle) && lost.isEmpty()) {
      removed.remove(name);
    }
    return held.remove(handle) != null;
  }

  private static void closeForAllUsers(Sketch sketch) {
    ((MappedFile) SketchCopies.firstMemoryOf(sketch).backing()).dismissUsers();
    sketch.close();
  }
}
