package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.counting.HeldKey;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.kernel.summary.Summary.Held;
import io.shmsketch.internal.kernel.summary.Summary.Totals;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the keys of a summary's report. It reads every count, but only the keys that may still be
 * among the highest, so it needs heap in proportion to the report.
 */
public final class SummaryReport {
  private final int most;
  private final Map<ByteBuffer, HeldKey> keys = new HashMap<>();

  // These are counts as stored, without the shift.
  private long leastWanted;
  private long highestPassedOver;

  private SummaryReport(int most) {
    this.most = most;
  }

  /**
   * Reports the {@code most} highest keys, up to the capacity, and if asked, only those above total
   * / capacity.
   */
  public static Ranking.Result of(Summary summary, int most, boolean heavyOnly) {
    return new SummaryReport(Math.min(most, summary.capacity())).rank(summary, heavyOnly);
  }

  private Ranking.Result rank(Summary summary, boolean heavyOnly) {
    if (heavyOnly) {
      Totals before = summary.totals();
      leastWanted = before.total() / summary.capacity() - before.shift();
    }
    summary.scan(this::wants, this::keep);
    Totals totals = summary.totals();
    long threshold = heavyOnly ? totals.total() / summary.capacity() : 0;
    Ranking ranking = new Ranking(most, threshold);
    for (HeldKey key : keys.values()) {
      long count = totals.shifted(key.upper());
      ranking.offer(new HeldKey(key.key(), Math.min(count, key.lower()), count));
    }
    Ranking.Result found =
        ranking.result(ranking.picked(), totals.total(), totals.shifted(totals.floor()));
    long omitted = Math.max(found.maxOmitted(), totals.shifted(highestPassedOver));
    return new Ranking.Result(found.keys(), found.total(), threshold, found.floor(), omitted);
  }

  private boolean wants(long count) {
    if (count < leastWanted) {
      highestPassedOver = Math.max(highestPassedOver, count);
    }
    return count >= leastWanted;
  }

  /** A scan meets a key twice if it leaves and comes back, and its later counts win. */
  private void keep(Held held) {
    keys.put(ByteBuffer.wrap(held.key()), new HeldKey(held.key(), held.certain(), held.count()));
    if (keys.size() / 2 > most) {
      List<HeldKey> sorted = keys.values().stream().sorted(HeldKey.HIGHEST_FIRST).toList();
      sorted.subList(most, sorted.size()).forEach(key -> keys.remove(ByteBuffer.wrap(key.key())));
      // A key that only ties with the last is not read, or a flat stream would have them all read.
      leastWanted = Counts.plus(sorted.get(most - 1).upper(), 1);
      highestPassedOver = Math.max(highestPassedOver, sorted.get(most).upper());
    }
  }
}
