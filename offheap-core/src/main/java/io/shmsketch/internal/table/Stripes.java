package io.shmsketch.internal.table;

/**
 * A hint for each of a few groups of threads, on cache lines of their own. Threads of one group may
 * overwrite each other's hints, which must only cost time.
 */
final class Stripes {
  private static final int COUNT = 8;
  private static final int SPACING = 16;

  private final long[] hints;

  /** A table that cannot grow may be one of a million in a map, so it has just one hint. */
  Stripes(TableShape shape) {
    this.hints = new long[shape.grows() ? COUNT * SPACING : 1];
  }

  long get() {
    return hints[index()];
  }

  void set(long hint) {
    hints[index()] = hint;
  }

  private int index() {
    return ((int) Thread.currentThread().getId() * SPACING + SPACING / 2) & (hints.length - 1);
  }
}
