package io.shmsketch.internal.table;

import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.table.Segments.Kind;
import io.shmsketch.internal.table.Segments.Segment;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Adds segments to one table, ahead of need on a background thread, or else at once. No update ever
 * waits for that thread: one that cannot do without the space adds it itself.
 */
public final class Grower {
  /** After a failure, as on a full disk, updates do not try again for this long. */
  private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** One thread serves all tables, and ends when none has grown for a while. */
  private static final Executor BACKGROUND =
      new ThreadPoolExecutor(0, 1, 10, TimeUnit.SECONDS, new LinkedTransferQueue<>(), Daemon::new);

  private static final class Daemon extends Thread {
    Daemon(Runnable task) {
      super(null, task, "shmsketch-grower", 0, false);
      setDaemon(true);
    }
  }

  private record Request(List<Segment> seen, Kind kind, long bytes) {}

  private record Failure(RuntimeException cause, long nanos, int segments) {}

  private final Segments segments;
  private final AtomicReference<@Nullable Request> requested = new AtomicReference<>();
  private final Runnable task = this::serve;
  private volatile @Nullable Failure failure;

  /**
   * Whether the table is a copy that is being filled, which grows at once. What it needs urgently,
   * it gets even past the size limit.
   */
  boolean filling;

  Grower(Segments segments) {
    this.segments = segments;
  }

  /**
   * Has a segment added after those seen, in the background if it is not urgent. It gets as many of
   * the bytes as the size limit allows. Returns false if it cannot have the least of them.
   */
  public boolean grow(List<Segment> seen, Kind kind, long least, long bytes, boolean urgent) {
    long allowed = Math.min(bytes, segments.roomFor(kind, seen));
    if (allowed < least && filling && urgent) {
      allowed = Math.min(bytes, segments.roomAfter(seen, true));
    }
    if (allowed < least || isResting(seen)) {
      return false;
    }
    if (filling) {
      segments.add(seen, kind, allowed);
    } else if (urgent) {
      return add(new Request(seen, kind, allowed), false);
    } else if (requested.get() == null
        && requested.compareAndSet(null, new Request(seen, kind, allowed))) {
      BACKGROUND.execute(task);
    }
    return true;
  }

  boolean isBusy() {
    return requested.get() != null;
  }

  /** Returns why the table could not grow, if the last attempt failed. */
  @Nullable RuntimeException failure() {
    Failure last = failure;
    return last != null && last.segments == segments.all().size() ? last.cause : null;
  }

  /**
   * Withdraws a request, or waits for it if it has been begun, so that the length stays as it is.
   */
  public synchronized void settle() {
    requested.set(null);
  }

  private boolean isResting(List<Segment> seen) {
    Failure last = failure;
    return last != null
        && last.segments == seen.size()
        && System.nanoTime() - last.nanos < REST_NANOS;
  }

  private synchronized void serve() {
    try {
      Request request = requested.get();
      if (request != null) {
        add(request, true);
      }
    } catch (IllegalStateException closedOrDamaged) {
      // Whoever next uses the table is told.
    } finally {
      requested.set(null);
    }
  }

  private boolean add(Request request, boolean takePageFaults) {
    try {
      Extent added = segments.add(request.seen, request.kind, request.bytes);
      if (takePageFaults) {
        added.memory().preTouch();
      }
      return true;
    } catch (UncheckedIOException | OutOfMemoryError e) { // The error is a lack of direct memory.
      RuntimeException cause =
          e instanceof UncheckedIOException io ? io : new IllegalStateException(e);
      failure = new Failure(cause, System.nanoTime(), request.seen.size());
      return false;
    }
  }
}
