package io.shmsketch.internal.kernel.bloom;

import io.shmsketch.internal.window.Window;

/**
 * Decides how many keys the current slice may take, in a windowed filter whose generations each
 * have room for one slice of a steady stream.
 *
 * <p>The filter's false-positive rate is at most the sum of its generations' rates. If a burst
 * could take that sum to {@link FullnessGuard#limit}, the filter would refuse all keys until the
 * burst expired, a whole window later. So each generation has a <em>reserve</em>, a rate that it
 * may always reach, and a burst gets only what the other generations' reserves and earlier bursts
 * leave of the limit. A refusal then lasts until the next slice.
 */
public final class SliceBudget implements FullnessGuard.Gauge {
  private final WindowedBloomBits bits;
  private final Window window;
  private final double limit;
  private final double reserve;

  public SliceBudget(WindowedBloomBits bits, double fpp) {
    this.bits = bits;
    this.window = bits.window();
    this.limit = FullnessGuard.limit(fpp);
    // A generation is sized for fpp / ring. The margin above that keeps the noise of measuring from
    // refusing a steady stream.
    this.reserve = (fpp + limit) / 2 / window.ring();
  }

  /** Returns the current generation's rate, scaled so that all it may have reads as the limit. */
  @Override
  public double rate(long epoch, long first, long maxBlocks, double enough) {
    int current = Window.slotOf(epoch);
    double scaled = limit * bits.rateOf(bits, 1L << current, epoch, first, maxBlocks);
    if (scaled / reserve < enough) {
      return scaled / reserve;
    }
    double left = limit;
    for (int slot = 0; slot < window.ring(); slot++) {
      if (slot != current) {
        left -= Math.max(reserve, bits.rateOf(bits, 1L << slot, epoch, first, maxBlocks));
      }
    }
    return scaled / Math.max(reserve, left);
  }

  /**
   * Returns the rate that a filter of these cells can reach if every generation has its reserve.
   */
  double committed(OccupiedCells cells, long epoch, long first, long maxBlocks) {
    double sum = 0;
    for (int slot = 0; slot < window.ring(); slot++) {
      sum += Math.max(reserve, bits.rateOf(cells, 1L << slot, epoch, first, maxBlocks));
    }
    return sum;
  }

  @Override
  public String whenFull(long keysPerSlice, double fpp) {
    return "the filter is full until its next slice: it is sized for a steady "
        + keysPerSlice
        + " keys per slice, and more have come; rebuild it with a larger capacity, or not as steady";
  }

  /** Returns whether the current slice has had all the keys that it may take. */
  public boolean isSpent() {
    return rate(window.forQuery(), 0, Occupancy.SAMPLE, limit) >= limit;
  }

  /**
   * Returns whether the current generation holds a key. Touching any other key spends some of the
   * budget, even if an older generation has it. This reads no clock, so every view may use it.
   */
  public boolean isPaidFor(long hash) {
    long epoch = window.recorded();
    return bits.isInAny(1L << Window.slotOf(epoch), hash, epoch);
  }

  /**
   * Measures up to {@code maxBlocks} blocks of each partition. The generations are measured one by
   * one, because taken as one filter they would have nearly every bit set.
   */
  public Occupancy occupancy(long maxBlocks) {
    long epoch = window.forQuery();
    long keys = 0;
    double fill = 0;
    double sum = 0;
    for (int slot = 0; slot < window.ring(); slot++) {
      double rate = bits.rateOf(bits, 1L << slot, epoch, 0, maxBlocks);
      Occupancy generation = bits.occupancyOf(1L << slot, epoch, maxBlocks, rate);
      keys += generation.keys();
      fill += generation.fill();
      sum += rate;
    }
    return new Occupancy(keys, fill / window.ring(), Math.min(1, sum));
  }
}
