package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.counting.HeldKey;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.kernel.summary.SpaceSaving.Held;
import io.shmsketch.internal.kernel.summary.SpaceSaving.Totals;
import io.shmsketch.internal.skiplist.NodeScan;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds the keys of a summary's report. It reads down from the highest count in one transaction. If
 * writers keep restarting that, it scans every key instead, which they cannot hold up.
 */
public final class SummaryReport {
  private static final int READ_ATTEMPTS = 4;

  private final SpaceSaving summary;
  private final SkipList list;
  private final int most;
  private final boolean heavyOnly;
  private final Map<ByteBuffer, Held> keys = new HashMap<>();
  private Totals totals = new Totals(0, 0, 0);

  private SummaryReport(SpaceSaving summary, int most, boolean heavyOnly) {
    this.summary = summary;
    this.list = summary.list();
    this.most = most;
    this.heavyOnly = heavyOnly;
  }

  /** Reports the {@code most} highest keys, and if asked, only those above total / capacity. */
  public static Ranking.Result of(SpaceSaving summary, int most, boolean heavyOnly) {
    return new SummaryReport(summary, most, heavyOnly).rank();
  }

  private Ranking.Result rank() {
    Engine.Operation<SummaryReport> read = (tx, report, a, b) -> report.readHighest(tx);
    if (list.engine().tryRead(READ_ATTEMPTS, read, this, 0, 0) == Engine.GAVE_UP) {
      keys.clear();
      NodeScan.run(list, summary::read, some -> some.forEach(this::keep));
      totals = summary.totals(); // after the keys, so that the floor covers any that were evicted
    }
    Ranking ranking = new Ranking(most, threshold());
    for (Held held : keys.values()) {
      long count = shifted(held.count());
      ranking.offer(new HeldKey(held.key(), Math.min(count, held.certain()), count));
    }
    return ranking.result(ranking.picked(), totals.total(), shifted(totals.floor()));
  }

  /** Reads the keys to list and one more, which bounds the keys left out. */
  private int readHighest(Transaction tx) {
    keys.clear();
    totals = summary.totals(tx);
    list.finger().seekRank(tx, list.size(tx));
    int limit = Math.min(most, summary.capacity());
    for (int read = 0, node; read <= limit && (node = list.finger().previous(tx)) != 0; read++) {
      Held held = summary.read(tx, node);
      keep(held);
      if (shifted(held.count()) <= threshold()) {
        break;
      }
    }
    return keys.size();
  }

  /** A scan meets a key twice if it leaves and comes back, and its later counts win. */
  private void keep(Held held) {
    keys.put(ByteBuffer.wrap(held.key()), held);
  }

  private long threshold() {
    return heavyOnly ? totals.total() / summary.capacity() : 0;
  }

  private long shifted(long count) {
    return Counts.plus(count, totals.shift());
  }
}
