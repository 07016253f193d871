package io.shmsketch.internal.kernel.summary;

import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.counting.Tally;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;

/**
 * Moves the {@link Tally} of a batch into a summary, in few commits. When a batch has more distinct
 * keys than the summary has places, most of the rare ones would only evict each other. Those are
 * never inserted: one step adds their weight to the total and raises the floor to cover them.
 */
public record SummaryWriter(SpaceSaving summary) {

  /**
   * Adds a tally. If the summary is retired meanwhile, the tally is left holding what was not
   * added.
   */
  public void add(Tally tally, KeyGroups keys) {
    // No key is dropped while there is room.
    for (int free; tally.size() > summary.capacity() && (free = summary.freePlaces()) > 0; ) {
      addLast(free, tally, keys);
    }
    if (tally.size() > summary.capacity()) {
      long dropped =
          summary
              .list()
              .engine()
              .tryUpdate(2, (tx, all, a, b) -> dropRareKeys(tx, tally, all), keys, 0, 0);
      if (dropped > 0) {
        tally.removeAbsent(dropped);
      }
    }
    addLast(tally.size(), tally, keys);
  }

  /** Moves entries from the end of the tally into the summary. */
  private void addLast(int count, Tally tally, KeyGroups keys) {
    Engine.Step step =
        (tx, i) -> {
          summary.add(tx, tally.key(keys, i), tally.weight(i), tally.weight(i));
          return 0;
        };
    int first = tally.size() - count;
    try {
      summary.list().batch(first, tally.size(), step);
    } catch (SketchRetiredException e) {
      for (int i = 0; i < tally.size(); i++) { // A tally removes entries that are marked absent.
        tally.setAbsent(i, i >= first && i < first + e.applied());
      }
      tally.removeAbsent(Long.MAX_VALUE);
      throw new SketchRetiredException(); // The one caught counts entries, not the batch's keys.
    }
    tally.removeLast(count);
  }

  /**
   * Accounts at once for the absent keys that would only have evicted each other. Returns the
   * weight of the heaviest that it covers.
   */
  private long dropRareKeys(Transaction tx, Tally tally, KeyGroups keys) {
    for (int i = 0; i < tally.size(); i++) {
      tally.setAbsent(i, summary.list().find(tx, tally.key(keys, i)) == 0);
    }
    // Descend to the largest limit whose keys pay for it. Each step keeps fewer keys, so it ends.
    long limit = Long.MAX_VALUE;
    long weight = tally.absentWeight(limit);
    for (int step = 0; weight / summary.capacity() < limit; step++) {
      limit = Math.min(weight / summary.capacity(), step < 8 ? limit : limit / 2);
      weight = tally.absentWeight(limit);
    }
    if (limit > 0) {
      summary.drop(tx, weight, limit);
    }
    return limit;
  }
}
