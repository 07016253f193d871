package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;
import java.util.Arrays;

/**
 * Chooses a summary's next floor in one pass over its counts, in constant space. The counts above
 * the floor are put in classes by the highest bit of their excess over it. The new floor is the
 * least count in the class of the median. So it is never above the median, and frees some place.
 */
final class FloorSearch extends Scratch {
  private static final ScratchPool<FloorSearch> POOL = new ScratchPool<>(FloorSearch::new);

  private final int[] sizes = new int[Long.SIZE];
  private final long[] least = new long[Long.SIZE];
  private long floor;

  private FloorSearch() {}

  static FloorSearch above(long floor) {
    FloorSearch search = POOL.borrow();
    Arrays.fill(search.sizes, 0);
    Arrays.fill(search.least, Long.MAX_VALUE);
    search.floor = floor;
    return search;
  }

  void accept(long count) {
    if (count > floor) {
      int rank = Long.numberOfLeadingZeros(count - floor);
      sizes[rank]++;
      least[rank] = Math.min(least[rank], count);
    }
  }

  /** Returns a count that at least so many places have reached, or else the old floor. */
  long reachedBy(int places) {
    for (int rank = 0, reached = 0; rank < Long.SIZE; rank++) {
      reached += sizes[rank];
      if (reached >= places) {
        return least[rank];
      }
    }
    return floor;
  }
}
