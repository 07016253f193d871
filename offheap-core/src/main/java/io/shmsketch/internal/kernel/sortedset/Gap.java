package io.shmsketch.internal.kernel.sortedset;

/**
 * The members that a {@link RangeRemoval} has removed from the set, but not yet from the skip list.
 * They are neighbours, so a gap is a range of positions. A position counts every entry of the list,
 * and a rank counts only those that are still members. A gap is packed into a {@code long}, so that
 * it needs no allocation.
 */
public final class Gap {
  public static final long NONE = 0;

  private Gap() {}

  /** Returns the gap from one position up to but not including another. */
  static long of(int start, int end) {
    return start < end ? (long) start << Integer.SIZE | end : NONE;
  }

  public static int start(long gap) {
    return (int) (gap >>> Integer.SIZE);
  }

  public static int end(long gap) {
    return (int) gap;
  }

  public static int length(long gap) {
    return end(gap) - start(gap);
  }

  public static boolean contains(long gap, int position) {
    return position >= start(gap) && position < end(gap);
  }

  /** Returns the number of members before a position. */
  static int rankAt(long gap, int position) {
    return position <= start(gap) ? position : Math.max(start(gap), position - length(gap));
  }

  /** Returns the position of the member that has a rank. */
  public static int positionOf(long gap, int rank) {
    return rank < start(gap) ? rank : rank + length(gap);
  }
}
