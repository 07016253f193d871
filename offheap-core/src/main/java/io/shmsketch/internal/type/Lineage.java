package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * The files that one open sketch goes through as it is rebuilt, by a resize, a compaction or a
 * migration. Each file has a handle of its own. The program keeps the first, which forwards its
 * calls to the newest.
 */
public interface Lineage {
  /** A backing that may be one file of a lineage. */
  interface Member {
    @Nullable Lineage lineage();
  }

  /**
   * Returns the handle on the file that has the sketch now, and opens that file if need be. It
   * never waits for another process.
   *
   * @throws UncheckedIOException if the file cannot be opened; the next call tries again
   */
  Sketch newest();

  /** Waits while the sketch is frozen. Returns false if it will never take an update again. */
  boolean awaitRebuild();

  /**
   * Returns false once the sketch has been replaced, deleted or removed. A freeze is none of those.
   */
  boolean isLive();

  /** Keeps every file mapped until {@link #endScan}, for a call that may take long. */
  void beginScan();

  void endScan();

  /** Stops following, and closes every file but the newest, whose handle it returns. */
  Sketch end();
}
