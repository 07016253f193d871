package io.shmsketch.internal.kernel.hll;

import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;
import java.util.Arrays;

/**
 * Turns registers into an estimate, by first counting how many of them hold each rank. It uses the
 * improved estimator of Otmar Ertl (arXiv:1702.01284), which is one formula for small and large
 * counts alike.
 */
public final class RankHistogram extends Scratch implements RegisterSink {
  private static final ScratchPool<RankHistogram> POOL = new ScratchPool<>(RankHistogram::new);
  private static final double ALPHA = 0.5 / Math.log(2);

  private final int[] counts = new int[Long.SIZE];
  private int precision;

  private RankHistogram() {}

  /** Borrows an empty histogram, which the caller must close. */
  public static RankHistogram borrow(int precision) {
    RankHistogram histogram = POOL.borrow();
    Arrays.fill(histogram.counts, 0);
    histogram.precision = precision;
    return histogram;
  }

  @Override
  public void add(long word, int lanes) {
    for (int lane = 0; lane < lanes; lane++) {
      counts[Registers.get(word, lane) & (Long.SIZE - 1)]++;
    }
  }

  public double fill() {
    return 1 - (double) counts[0] / (1 << precision);
  }

  /** The estimator as published, which is what Redis computes. */
  public double asymptoticEstimate() {
    double registers = 1 << precision;
    int maxRank = Registers.maxRank(precision);
    double sum = registers * tau(1 - counts[maxRank] / registers);
    for (int rank = maxRank - 1; rank > 0; rank--) {
      sum = (sum + counts[rank]) / 2;
    }
    return ALPHA * registers * registers / (sum + registers * sigma(counts[0] / registers));
  }

  /**
   * Also removes the bias of having only m registers: 1/(2m) when nearly all are empty, and (3 ln 2
   * - 1)/m when none is. That is 7% at precision 4.
   */
  public double estimate() {
    return asymptoticEstimate() / (1 + (0.5 + 0.579 * fill() * fill()) / (1 << precision));
  }

  /** Corrects for empty registers: x + the sum of x^(2^k) * 2^(k-1). */
  private static double sigma(double x) {
    if (x == 1) {
      return Double.POSITIVE_INFINITY;
    }
    double sum = x;
    for (double power = x * x, weight = 1; power > 0; power *= power, weight *= 2) {
      sum += power * weight;
    }
    return sum;
  }

  /** Corrects for full registers: (1 - x - the sum of (1 - x^(2^-k))^2 * 2^-k) / 3. */
  private static double tau(double x) {
    double sum = 1 - x;
    double root = x;
    for (int k = 1; k < Long.SIZE && x > 0; k++) {
      root = Math.sqrt(root);
      sum -= Math.scalb((1 - root) * (1 - root), -k);
    }
    return x > 0 ? sum / 3 : 0;
  }
}
