package io.shmsketch.internal.legacy;

import io.shmsketch.Sketch;
import io.shmsketch.internal.type.SketchCopies;
import org.jspecify.annotations.Nullable;

/**
 * What answers the queries of a handle on {@link OldHitters}: a private copy in the new layout,
 * which the first query makes. Nobody writes an old layout, so the copy stays right.
 */
public final class OldCopy<T extends Sketch> {
  private @Nullable T copy;

  public synchronized T of(T sketch, Class<T> type) {
    SketchCopies.memoryOf(sketch).requireOpen();
    if (copy == null) {
      copy = SketchCopies.privateCopy(sketch, type);
    }
    return copy;
  }

  /**
   * A store migrates a file before it gives out a writer, but it cannot replace a caller's buffer.
   */
  public static void requireNew(@Nullable OldHitters old) {
    if (old != null) {
      throw new UnsupportedOperationException(
          "this buffer holds heavy hitters of an earlier release, which can only be read; format"
              + " another buffer, and merge this sketch into that one");
    }
  }
}
