package io.shmsketch.internal.kernel.exact;

import io.shmsketch.internal.chain.ExpiringShape;
import io.shmsketch.internal.chain.ValueWord;
import io.shmsketch.internal.check.Checks;
import java.math.BigInteger;

/**
 * A rate and a burst, in whole numbers. A <em>tick</em> is the largest unit that divides both a
 * millisecond and the time that earns one permit, so no rate is ever rounded.
 */
public record Rate(long permits, long periodMillis, long burst) {
  public Rate {
    Checks.inRange("permits", permits, 1, Long.MAX_VALUE);
    Checks.inRange("period-ms", periodMillis, 1, ExpiringShape.MAX_LIFE_MILLIS / 2);
    long perMilli = (permits - 1) / periodMillis + 1;
    if (burst < perMilli) { // A smaller bucket would spill permits at each step of the clock.
      throw new IllegalArgumentException(
          "burst must be at least %d, which the rate earns in a millisecond, not %d"
              .formatted(perMilli, burst));
    }
    long divisor = gcd(permits, periodMillis);
    if (burst > ValueWord.PAYLOAD_LIMIT / 8 / (periodMillis / divisor)
        || burst * (periodMillis / divisor) / (permits / divisor)
            >= ExpiringShape.MAX_LIFE_MILLIS / 2) {
      throw new IllegalArgumentException(
          "a burst of " + burst + " is too large for " + permits + " in " + periodMillis + " ms");
    }
  }

  long ticksPerMilli() {
    return permits / gcd(permits, periodMillis);
  }

  long ticksPerPermit() {
    return periodMillis / gcd(permits, periodMillis);
  }

  /**
   * Returns the lifetime of a record, which is twice the time that refills an empty bucket. So a
   * key needs a new record at most once in each refill time, and has at most two that are live.
   */
  public long lifeMillis() {
    return 2 * ((burst * ticksPerPermit() - 1) / ticksPerMilli() + 1);
  }

  private static long gcd(long a, long b) {
    return BigInteger.valueOf(a).gcd(BigInteger.valueOf(b)).longValue();
  }
}
