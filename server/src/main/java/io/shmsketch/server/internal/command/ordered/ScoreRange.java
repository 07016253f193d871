package io.shmsketch.server.internal.command.ordered;

import static java.lang.Double.POSITIVE_INFINITY;

import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;

/**
 * The scores from {@code min} to {@code max}, both included. Redis excludes an end that starts with
 * a parenthesis, which here becomes the next double.
 *
 * <p>The library's ranges exclude their upper end, unless that is infinity. So they have no way to
 * say "every finite score", which is therefore the one special case below.
 */
record ScoreRange(double min, double max) {
  private static final ScoreRange EMPTY = new ScoreRange(1, 0);

  static ScoreRange read(Bytes min, Bytes max) {
    double low = bound(min);
    double high = bound(max);
    if (low > high || (low == high && (excludes(min) || excludes(max)))) {
      return EMPTY;
    }
    return new ScoreRange(
        excludes(min) ? Math.nextUp(low) : low, excludes(max) ? Math.nextDown(high) : high);
  }

  long count(SkipListSet set) {
    if (min > max) {
      return 0;
    }
    return Math.max(
        0, set.count(min, Math.nextUp(max)) - (endsBelowInfinity() ? infinite(set) : 0));
  }

  /** Selects the range, and perhaps infinite scores that it does not {@link #contains contain}. */
  Cursor select(SkipListSet set, boolean descending) {
    if (min > max) {
      return set.cursor().byRank(0, 0);
    }
    return descending
        ? set.cursor().byScoreDescending(min, Math.nextUp(max))
        : set.cursor().byScore(min, Math.nextUp(max));
  }

  boolean contains(double score) {
    return score >= min && score <= max;
  }

  long remove(SkipListSet set) {
    if (min > max) {
      return 0;
    }
    if (!endsBelowInfinity()) {
      return set.removeByScore(min, Math.nextUp(max));
    }
    long removed = set.removeByScore(min, max);
    for (Cursor rest = set.cursor().byScore(max, POSITIVE_INFINITY);
        rest.next() && rest.current().score() == max; ) {
      removed += set.remove(rest.current().array(), 0, rest.current().length()) ? 1 : 0;
    }
    return removed;
  }

  private boolean endsBelowInfinity() {
    return max == Double.MAX_VALUE;
  }

  private static long infinite(SkipListSet set) {
    return set.count(POSITIVE_INFINITY, POSITIVE_INFINITY);
  }

  private static boolean excludes(Bytes word) {
    return word.length() > 0 && word.at(0) == '(';
  }

  private static double bound(Bytes word) {
    return Numbers.real(excludes(word) ? word.from(1) : word, "ERR min or max is not a float");
  }
}
