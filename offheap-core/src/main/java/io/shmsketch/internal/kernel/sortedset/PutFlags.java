package io.shmsketch.internal.kernel.sortedset;

/** The conditions of a put, as bits, so that they pass to a transaction in one argument. */
public final class PutFlags {
  public static final int IF_ABSENT = 1;
  public static final int IF_PRESENT = 1 << 1;
  public static final int IF_GREATER = 1 << 2;
  public static final int IF_LESS = 1 << 3;
  public static final int DROP_LOWEST = 1 << 4;

  /** A plain put. It has no condition, and so reports whether the member is new instead. */
  public static final int NONE = 0;

  private PutFlags() {}

  static boolean has(int flags, int flag) {
    return (flags & flag) != 0;
  }

  /** Returns whether a present member may go from one score to another. */
  static boolean allowsChange(int flags, long old, long score) {
    return !has(flags, IF_ABSENT)
        && (score > old || !has(flags, IF_GREATER))
        && (score < old || !has(flags, IF_LESS));
  }
}
