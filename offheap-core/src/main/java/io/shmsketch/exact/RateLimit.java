package io.shmsketch.exact;

import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How many permits a {@link RateLimiter} grants a key: a rate, a quota, or several of them
 * together. It is an immutable value, so make each once. Periods are whole milliseconds.
 *
 * <pre>{@code
 * RateLimit.of(10, Duration.ofSeconds(1)).and(RateLimit.quota(1000, Duration.ofDays(1)))
 * }</pre>
 */
public final class RateLimit {
  static final int MAX_RULES = 8;

  final Rule[] rules;

  RateLimit(Rule... rules) {
    this.rules = rules;
  }

  /** Returns a rate whose burst is the permits of one period. */
  public static RateLimit of(long permits, Duration period) {
    return of(permits, period, permits);
  }

  /**
   * Returns a token bucket, which holds up to {@code burst} permits, starts full, and gains {@code
   * permits} in each period, evenly. So in any {@code t} milliseconds it grants at most {@code
   * burst + t * permits / period}, and a request that stays within that is never refused. If a
   * millisecond earns more than the burst, its requests are granted as if they were evenly spaced
   * in it.
   */
  public static RateLimit of(long permits, Duration period, long burst) {
    return new RateLimit(Rule.rate(permits, TableSize.millis("period", period), burst));
  }

  /**
   * Returns a quota, which grants at most {@code permits} in each fixed period and starts afresh in
   * the next. Periods count from the start of 1970, so a day begins at midnight UTC.
   */
  public static RateLimit quota(long permits, Duration period) {
    return new RateLimit(Rule.quota(permits, TableSize.millis("period", period)));
  }

  /** Returns a limit that takes from this one and another, or from neither. It joins up to 8. */
  public RateLimit and(RateLimit other) {
    if (rules.length + other.rules.length > MAX_RULES) {
      throw new IllegalArgumentException("at most " + MAX_RULES + " limits can be joined");
    }
    Rule[] both = Arrays.copyOf(rules, rules.length + other.rules.length);
    System.arraycopy(other.rules, 0, both, rules.length, other.rules.length);
    return new RateLimit(both);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RateLimit that && Arrays.equals(rules, that.rules);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(rules);
  }

  @Override
  public String toString() {
    return Arrays.stream(rules).map(Rule::toString).collect(Collectors.joining("; "));
  }
}
