package io.shmsketch.exact;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.table.Table;
import java.math.BigInteger;

/**
 * One of the limits of a {@link RateLimit}, in whole numbers. A part of a permit is counted in
 * units of which a whole one has {@code period}, so no rate is ever rounded.
 *
 * @param period in milliseconds
 * @param room the most that a key may have used. It is the burst, unless a millisecond earns more:
 *     time moves in those steps, so each must take all the requests that would fit it evenly spaced
 * @param roomPart the part of a permit beyond that
 */
record Rule(boolean isQuota, long permits, long period, long burst, long room, long roomPart) {
  /** Sums of a few such numbers fit a {@code long}. */
  static final long MAX_PERMITS = 1L << 60;

  /** Below this, a quotient of doubles is within one of the truth. */
  private static final double EXACT_LIMIT = 0x1p50;

  static Rule rate(long permits, long period, long burst) {
    Checks.inRange("permits", permits, 1, MAX_PERMITS);
    Checks.inRange("period-ms", period, 1, Table.MAX_LIFE_MILLIS);
    Checks.inRange("burst", burst, 1, MAX_PERMITS);
    if (divide(burst, period, 0, permits) >= Table.MAX_LIFE_MILLIS) {
      throw new IllegalArgumentException(
          "a burst of %d takes more than 500 years to earn, at %d in %d ms"
              .formatted(burst, permits, period));
    }
    long withinStep = burst <= (permits - 1) / period ? permits - 1 : 0;
    return new Rule(
        false, permits, period, burst, burst + withinStep / period, withinStep % period);
  }

  static Rule quota(long permits, long period) {
    Checks.inRange("permits", permits, 1, MAX_PERMITS);
    return new Rule(true, permits, period, permits, permits, 0);
  }

  /** Returns the milliseconds that earn so many permits and parts, rounded up. */
  long millisToEarn(long whole, long parts) {
    return Math.min(Table.MAX_LIFE_MILLIS, divide(whole, period, parts + permits - 1, permits));
  }

  /**
   * Returns {@code (a * b + c) / divisor}, for a sum that is not negative but may pass 64 bits. The
   * result stops at twice {@link #MAX_PERMITS}.
   */
  static long divide(long a, long b, long c, long divisor) {
    double estimate = ((double) a * b + c) / divisor;
    if (!(estimate < EXACT_LIMIT)) {
      return BigInteger.valueOf(a)
          .multiply(BigInteger.valueOf(b))
          .add(BigInteger.valueOf(c))
          .divide(BigInteger.valueOf(divisor))
          .min(BigInteger.valueOf(2 * MAX_PERMITS))
          .longValue();
    }
    // The remainder is small, so it is right even though the products wrap.
    long quotient = (long) estimate;
    long remainder = a * b + c - quotient * divisor;
    return remainder >= 0 && remainder < divisor
        ? quotient
        : quotient + Math.floorDiv(remainder, divisor);
  }

  @Override
  public String toString() {
    return isQuota
        ? "%d permits in each fixed period of %d ms".formatted(permits, period)
        : "%d permits per %d ms, and bursts of %d".formatted(permits, period, burst);
  }
}
