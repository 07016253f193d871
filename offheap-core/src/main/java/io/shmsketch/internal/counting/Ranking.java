package io.shmsketch.internal.counting;

import java.util.List;
import java.util.PriorityQueue;

/**
 * Picks the keys of a report from all that a sketch holds, in space for just those picked. It
 * remembers the highest count that it passed over, which bounds the keys left out.
 */
public final class Ranking {
  /**
   * What a kernel found for a report.
   *
   * @param keys highest first
   * @param threshold every key listed has an upper bound above this
   * @param floor no key that the sketch does not hold has a higher count
   * @param maxOmitted no key outside {@code keys}, held or not, has a higher count
   */
  public record Result(
      List<HeldKey> keys, long total, long threshold, long floor, long maxOmitted) {}

  private final int most;
  private final long threshold;
  private final PriorityQueue<HeldKey> kept = new PriorityQueue<>(HeldKey.HIGHEST_FIRST.reversed());
  private long highestPassedOver;

  /** Starts to pick the {@code most} highest keys whose upper bound is above a threshold. */
  public Ranking(int most, long threshold) {
    this.most = most;
    this.threshold = threshold;
  }

  /** Considers a key that has not been offered before. Returns whether it is picked so far. */
  public boolean offer(HeldKey key) {
    boolean full = kept.size() == most;
    if (key.upper() <= threshold
        || (full && HeldKey.HIGHEST_FIRST.compare(key, kept.element()) >= 0)) {
      passOver(key);
      return false;
    }
    if (full) {
      passOver(kept.remove());
    }
    return kept.add(key);
  }

  /**
   * Returns the highest count that was passed over. A key that has no more need not be offered: it
   * could at best tie with a picked key, and the bound on the keys left out already covers it.
   */
  public long highestPassedOver() {
    return highestPassedOver;
  }

  private void passOver(HeldKey key) {
    highestPassedOver = Math.max(highestPassedOver, key.upper());
  }

  /** Returns the keys picked, highest first. */
  public List<HeldKey> picked() {
    return kept.stream().sorted(HeldKey.HIGHEST_FIRST).toList();
  }

  /** Returns the result for the picked keys, whose lower bounds the caller may have raised. */
  public Result result(List<HeldKey> picked, long total, long floor) {
    return new Result(picked, total, threshold, floor, Math.max(floor, highestPassedOver));
  }
}
