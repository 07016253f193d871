package io.shmsketch.store;

import io.shmsketch.Sketch;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The handles that a store has given out: one current handle per name. */
final class OpenHandles {
  /** How long a retired handle stays open for threads that had just picked it up. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private final Map<String, Sketch> current = new HashMap<>();
  private final Set<Sketch> superseded = new HashSet<>();
  private boolean closed;

  synchronized @Nullable Sketch get(String name) {
    requireOpen();
    return current.get(name);
  }

  synchronized List<Sketch> all() {
    requireOpen();
    return List.copyOf(current.values());
  }

  /** Registers a handle. Returns false if the name's handle is no longer {@code previous}. */
  synchronized boolean swap(String name, @Nullable Sketch previous, Sketch handle) {
    if (closed || !Objects.equals(current.get(name), previous)) {
      return false;
    }
    current.put(name, handle);
    closeLater(previous);
    return true;
  }

  /** Lets go of the handles whose sketches have been retired. */
  synchronized void releaseRetired() {
    for (Iterator<Sketch> handles = current.values().iterator(); handles.hasNext(); ) {
      Sketch handle = handles.next();
      if (!handle.isLive()) {
        handles.remove();
        closeLater(handle);
      }
    }
  }

  private void closeLater(@Nullable Sketch handle) {
    if (handle != null && superseded.add(handle)) {
      CompletableFuture.delayedExecutor(GRACE.toSeconds(), TimeUnit.SECONDS, Runnable::run)
          .execute(() -> closeSuperseded(handle));
    }
  }

  private synchronized void closeSuperseded(Sketch handle) {
    superseded.remove(handle);
    handle.close();
  }

  synchronized void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the store is closed");
    }
  }

  synchronized void close() {
    closed = true;
    current.values().forEach(Sketch::close);
    superseded.forEach(Sketch::close);
    current.clear();
    superseded.clear();
  }
}
