package io.shmsketch.internal.table;

/**
 * Some hints for each of a few groups of threads, on cache lines of their own. Threads of one group
 * may overwrite each other's hints, which must only cost time.
 */
final class Stripes {
  private static final int COUNT = 8;
  private static final int PADDING = 15;

  private final long[] hints;
  private final int spacing;

  /** A table that cannot grow may be one of a million in a map, so its threads are one group. */
  Stripes(TableShape shape, int each) {
    this.spacing = shape.grows() ? each + PADDING : 0;
    this.hints = new long[COUNT * spacing + each];
  }

  long get(int hint) {
    return hints[first() + hint];
  }

  void set(int hint, long value) {
    hints[first() + hint] = value;
  }

  private int first() {
    return (((int) Thread.currentThread().getId() & (COUNT - 1)) + 1) * spacing;
  }
}
