package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.counting.Tally;
import io.shmsketch.internal.key.KeyGroups;

/**
 * Moves the {@link Tally} of a batch into a summary. When a batch has more distinct keys than the
 * summary's capacity, most of the rare ones would only evict each other. Those are never inserted:
 * one step adds their weight to the total and raises the floor to cover them.
 */
public final class SummaryWriter {
  private SummaryWriter() {}

  /**
   * Adds a tally. If the summary is retired meanwhile, the tally is left holding what was not
   * added.
   */
  public static void add(SpaceSaving summary, Tally tally, KeyGroups keys) {
    while (tally.size() > summary.capacity() && summary.hasUnusedPlace()) {
      addLast(summary, tally, keys); // No key is dropped while there is room.
    }
    long dropped = tally.size() > summary.capacity() ? summary.dropRareKeys(tally, keys) : 0;
    if (dropped > 0) {
      tally.removeAbsent(dropped);
    }
    while (tally.size() > 0) {
      addLast(summary, tally, keys);
    }
  }

  private static void addLast(SpaceSaving summary, Tally tally, KeyGroups keys) {
    int last = tally.size() - 1;
    summary.add(tally.key(keys, last), tally.weight(last), tally.weight(last));
    tally.removeLast(1);
  }
}
