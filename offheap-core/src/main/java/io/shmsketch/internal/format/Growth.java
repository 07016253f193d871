package io.shmsketch.internal.format;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Lengthens a sketch while it is in use. The bytes of a grown sketch are its root, which is what
 * its spec describes, followed by extents. The structure decides where each extent starts and ends,
 * and must fix that by a CAS first, so that racers ask for the same range. Then:
 *
 * <ol>
 *   <li>The backing adds zeros until the range exists. A kill here leaves zeros that the next
 *       attempt uses.
 *   <li>The length word of the header is raised by CAS. From now on a shorter file is truncated.
 *   <li>The structure publishes the extent in a word of its own, and starts to use it.
 * </ol>
 *
 * Anyone may repeat any step, so nobody waits for a stopped process.
 */
public final class Growth {
  private Growth() {}

  /** Returns the length of the whole sketch. */
  public static long length(Memory root) {
    return Math.max(root.size(), StatusWords.get(root, StatusWords.LENGTH));
  }

  /**
   * Does steps 1 and 2, and returns the zeroed or already used range.
   *
   * @throws UncheckedIOException if there is no space; nothing is lost
   */
  public static Extent extend(Memory root, long offset, long bytes) {
    Extent extent = find(root, offset, bytes, true).orElseThrow();
    long length;
    do {
      length = StatusWords.get(root, StatusWords.LENGTH);
    } while (length < extent.end()
        && !StatusWords.compareAndSet(root, StatusWords.LENGTH, length, extent.end()));
    return extent;
  }

  /** Returns a range that has been published, and maps it if it is new to this process. */
  public static Extent extent(Memory root, long offset, long bytes) {
    return find(root, offset, bytes, false)
        .orElseThrow(() -> new SketchDamagedException("it refers to bytes past its end"));
  }

  /** Returns extents that hold each byte of the sketch once, in order. */
  public static List<Extent> wholeSketch(Memory root) {
    List<Extent> extents = new ArrayList<>();
    long length = length(root);
    for (long at = 0; at < length; at = extents.get(extents.size() - 1).end()) {
      long end = root.extents().holding(at).map(Extent::end).orElse(length);
      extents.add(extent(root, at, Math.min(end, length) - at));
    }
    return extents;
  }

  private static Optional<Extent> find(Memory root, long offset, long bytes, boolean create) {
    try {
      return root.extents().get(offset, bytes, create);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
