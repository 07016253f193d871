package io.shmsketch.internal.table;

import io.shmsketch.internal.memory.Memory;

/**
 * Two words through which the writers of a table share what they know of its space. They only
 * advise, so any value is safe, and a reader needs neither.
 *
 * <p>A shared count of the space in use would be contended, and wrong after a kill. So writers
 * sample the space instead, at random moments that are a mean <em>interval</em> of added bytes
 * apart. No writer keeps an allowance of its own, so it does not matter how many there are, or how
 * long ago each last looked.
 */
final class Gauge {
  private static final long MAX_INTERVAL = 1 << 18;
  private static final long MAX_LONGEST = 1 << 21;

  private final Memory root;
  private final long intervalAt;
  private final long longestAt;

  Gauge(Memory root, long body) {
    this.root = root;
    this.intervalAt = body + TableShape.GAUGE_OFFSET;
    this.longestAt = intervalAt + Long.BYTES;
  }

  long interval() {
    return root.getPlain(intervalAt);
  }

  /** Returns whether a writer that adds so many bytes is the one to take a sample. */
  static boolean isDue(long interval, int bytes, Dice dice) {
    return bytes >= interval || dice.below(Math.min(interval, MAX_INTERVAL)) < bytes;
  }

  /** Sets about an interval, unless another has been set since the caller began its sample. */
  void setInterval(long before, long bytes) {
    // A power of two seldom changes, and every writer reads this cache line.
    long rounded = Long.highestOneBit(Math.max(0, Math.min(bytes, MAX_INTERVAL)));
    if (rounded != before) {
      root.compareAndSet(intervalAt, before, rounded);
    }
  }

  /** Returns the most bytes that an update has written: a bucket, and an outside key and value. */
  long longest() {
    return Math.max(0, Math.min(root.getPlain(longestAt), MAX_LONGEST));
  }

  void raiseLongest(int bytes) {
    long seen;
    do {
      seen = root.getVolatile(longestAt);
    } while (seen < bytes && !root.compareAndSet(longestAt, seen, bytes));
  }
}
