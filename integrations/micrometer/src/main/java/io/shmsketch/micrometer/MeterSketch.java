package io.shmsketch.micrometer;

import io.shmsketch.Sketch;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The sketch that one meter records into. If it is deleted or removed, the next update creates it
 * again. A meter must never fail the request that it measures, so while the sketch cannot be had,
 * as on a full disk, values are dropped and a warning is logged.
 *
 * @param <T> the structure
 */
final class MeterSketch<T extends Sketch> {
  /** Opens the sketch. If there is none and it is not to create one, it gives null or throws. */
  interface Opener<T> {
    @Nullable T open(boolean create) throws IOException;
  }

  private static final Duration RETRY_AFTER = Duration.ofSeconds(1);

  private final Series series;
  private final Opener<T> opener;
  private volatile @Nullable T current;

  private volatile boolean failing;
  private volatile long retryAtNanos;

  MeterSketch(Series series, Opener<T> opener) {
    this.series = series;
    this.opener = opener;
    var unused = live(true);
  }

  void update(double value, ObjDoubleConsumer<T> update) {
    for (T sketch = live(true); sketch != null; sketch = live(true)) {
      try {
        update.accept(sketch, value);
        if (failing) {
          failing = false;
        }
        return;
      } catch (RuntimeException e) {
        if (sketch.isLive()) { // Otherwise it was replaced just now, and its successor is tried.
          fail(e);
          return;
        }
      }
    }
  }

  <R> R read(Function<T, R> query, R otherwise) {
    T sketch = live(false);
    try {
      return sketch == null ? otherwise : query.apply(sketch);
    } catch (RuntimeException e) {
      fail(e);
      return otherwise;
    }
  }

  private @Nullable T live(boolean create) {
    T sketch = current;
    if (sketch != null && sketch.isLive()) {
      return sketch;
    }
    if (failing && System.nanoTime() - retryAtNanos < 0) {
      return null;
    }
    try {
      sketch = opener.open(create);
      current = sketch;
      return sketch;
    } catch (IOException | RuntimeException e) {
      if (create || !(e instanceof NoSuchFileException)) {
        fail(e);
      }
      return null;
    }
  }

  private void fail(Exception cause) {
    retryAtNanos = System.nanoTime() + RETRY_AFTER.toNanos();
    if (!failing) {
      failing = true;
      System.getLogger("io.shmsketch.micrometer")
          .log(
              System.Logger.Level.WARNING,
              "values of %s{%s} are being dropped: %s"
                  .formatted(series.sketch(), series.key(), cause.getMessage()));
    }
  }
}
