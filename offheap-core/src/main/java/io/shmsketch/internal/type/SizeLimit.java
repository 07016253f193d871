package io.shmsketch.internal.type;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.table.TableShape;

/** The size past which a table does not grow. A header stores 0 if none was asked for. */
public final class SizeLimit {
  private static final long DEFAULT_BYTES = 1L << 30;
  private static final int DEFAULT_FACTOR = 8;

  private SizeLimit() {}

  /** Returns a limit that is asked for, if it is possible for some table. */
  public static long asked(long bytes) {
    return Checks.inRange("size-limit", bytes, 1, SketchSpec.MAX_SIZE_IN_BYTES);
  }

  /**
   * Returns the limit of a table. Keys that expire tend to come from outsiders, so such a table has
   * one by default, which guards the host from a flood.
   */
  public static long of(long asked, TableShape shape, boolean expires) {
    if (asked == 0) {
      long limit = Math.max(DEFAULT_BYTES, DEFAULT_FACTOR * shape.rootBytes());
      return expires ? Math.min(limit, SketchSpec.MAX_SIZE_IN_BYTES) : SketchSpec.MAX_SIZE_IN_BYTES;
    }
    if (asked(asked) < shape.rootBytes()) {
      throw new IllegalArgumentException(
          "a size limit of %d bytes is less than the %d that a capacity of %d needs"
              .formatted(asked, shape.rootBytes(), shape.capacity()));
    }
    return asked;
  }
}
