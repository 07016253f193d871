package io.shmsketch.internal.legacy;

import java.math.BigInteger;

/**
 * The rate of a limiter of release 2. That counted in <em>ticks</em>, the largest unit that divides
 * both a millisecond and the time that earns a permit. A key's number was the ticks from the moment
 * at which its bucket would be full to its deadline.
 */
public record OldRate(long permits, long periodMillis) {
  /** Returns the lifetime of a record, which was twice the time that refills an empty bucket. */
  public long lifeMillis(long burst) {
    return 2 * ((Math.multiplyExact(burst, periodMillis / gcd()) - 1) / (permits / gcd()) + 1);
  }

  /** Returns the whole permits that a key has used, and the rest in parts of the period. */
  public long[] used(long number, long millisLeft) {
    long ticks = Math.max(0, millisLeft * (permits / gcd()) - number);
    long ticksPerPermit = periodMillis / gcd();
    return new long[] {ticks / ticksPerPermit, ticks % ticksPerPermit * gcd()};
  }

  private long gcd() {
    return BigInteger.valueOf(permits).gcd(BigInteger.valueOf(periodMillis)).longValue();
  }
}
