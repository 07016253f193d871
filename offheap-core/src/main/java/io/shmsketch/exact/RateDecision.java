package io.shmsketch.exact;

/**
 * The whole answer to one request for permits, as a response's headers need it. Reuse it, so that
 * the call makes no garbage. Not thread-safe.
 *
 * <p>Of several limits, it describes the one that makes the caller wait longest, or else the one
 * with the fewest permits left.
 */
public final class RateDecision {
  long limit;
  long remaining;
  long millisToWait;
  long millisToReset;

  /** Creates a decision for a limiter to fill. */
  public RateDecision() {}

  /** Returns whether the permits were granted. */
  public boolean granted() {
    return millisToWait == 0;
  }

  /** Returns the permits of a key that has used none: the rate's burst, or the quota. */
  public long limit() {
    return limit;
  }

  /** Returns the permits that are left after this request. */
  public long remaining() {
    return remaining;
  }

  /**
   * Returns how long until the same request would be granted, if nobody takes permits meanwhile. It
   * is 0 if it was granted, and {@code Long.MAX_VALUE} if it asks for more than the limit.
   */
  public long millisToWait() {
    return millisToWait;
  }

  /** Returns how long until the key has the whole limit again. */
  public long millisToReset() {
    return millisToReset;
  }

  @Override
  public String toString() {
    return "%s, with %d of %d left".formatted(granted() ? "granted" : "refused", remaining, limit);
  }
}
