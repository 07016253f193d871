package io.shmsketch.internal.kernel.hll;

import static io.shmsketch.internal.kernel.hll.JointLikelihood.PARTS;

import io.shmsketch.internal.kernel.hll.JointLikelihood.Point;
import java.util.Arrays;

/**
 * The sizes of the three parts of two sets that best explain their sketches, with bounds. See
 * {@link JointLikelihood}.
 *
 * <p>A bound at z standard deviations is the count at which the best likelihood that the other two
 * parts can reach has fallen by z^2 / 2. Unlike a multiple of the curvature at the peak, that stays
 * right for a part that is nearly empty. The model takes the number of keys to be random, which is
 * too cautious for small sets, so a bound is never wider than inclusion and exclusion would give.
 */
public final class JointEstimate {
  public static final int ONLY_FIRST = JointLikelihood.ONLY_FIRST;
  public static final int ONLY_SECOND = JointLikelihood.ONLY_SECOND;
  public static final int BOTH = JointLikelihood.BOTH;

  private static final int NO_PART = -1;

  /** This stands for an empty part, since a likelihood may be zero at exactly 0. */
  private static final double LEAST_COUNT = 1e-3;

  private static final double TOLERANCE = 1e-7;
  private static final double MAX_DAMPING = 1e9;
  private static final int MAX_STEPS = 200;
  private static final int BISECTIONS = 64;

  private final JointLikelihood likelihood;
  private final double[] bySubtraction;
  private final double subtractionError;
  private final Point best;

  /** Takes two sketches of one precision, and the estimates of each and of their union. */
  public JointEstimate(
      RegisterUnion first,
      RegisterUnion second,
      long sizeOfFirst,
      long sizeOfSecond,
      long sizeOfUnion) {
    double inFirst = (double) sizeOfFirst;
    double inSecond = (double) sizeOfSecond;
    double inEither = (double) sizeOfUnion;
    this.likelihood = new JointLikelihood(first, second);
    this.bySubtraction =
        new double[] {inEither - inSecond, inEither - inFirst, inFirst + inSecond - inEither};
    this.subtractionError =
        Registers.standardError(first.precision()) * (inFirst + inSecond + inEither);
    this.best = climb(Arrays.stream(bySubtraction).map(n -> Math.max(1, n)).toArray(), NO_PART);
  }

  public long count(int part) {
    return Math.round(best.counts()[part]);
  }

  /** Returns a bound below the count for negative deviations, and above it for positive ones. */
  public long bound(int part, double deviations) {
    double inside = best.counts()[part];
    double widest = Math.min(Long.MAX_VALUE, bySubtraction[part] + deviations * subtractionError);
    double outside =
        deviations < 0 ? Math.max(LEAST_COUNT, Math.min(inside, widest)) : Math.max(inside, widest);
    double peak = inside;
    for (int step = 0; step < BISECTIONS; step++) {
      if (Math.abs(outside - inside) < 0.1 + Math.abs(outside - peak) / 100) {
        break;
      }
      double[] counts = best.counts().clone();
      counts[part] = (inside + outside) / 2;
      if (best.value() - climb(counts, part).value() < deviations * deviations / 2) {
        inside = counts[part];
      } else {
        outside = counts[part];
      }
    }
    return Math.round(outside);
  }

  /**
   * Finds the most likely counts, with one part held fixed if asked. This is Newton's method with
   * Levenberg's damping, which shortens the step whenever it did not lead uphill.
   */
  private Point climb(double[] start, int fixed) {
    Point here = likelihood.at(start);
    double damping = 1e-3;
    for (int step = 0; step < MAX_STEPS && damping < MAX_DAMPING; step++) {
      Point next = likelihood.at(stepFrom(here, fixed, damping));
      double gain = next.value() - here.value();
      if (Math.abs(gain) < TOLERANCE) {
        break;
      }
      here = gain > 0 ? next : here;
      damping *= gain > 0 ? 0.1 : 10;
    }
    return here;
  }

  private double[] stepFrom(Point here, int fixed, double damping) {
    double[] counts = here.counts().clone();
    double[][] equations = new double[PARTS][];
    for (int part = 0; part < PARTS; part++) {
      boolean held = part == fixed || (counts[part] <= LEAST_COUNT && here.slope()[part] < 0);
      equations[part] = Arrays.copyOf(held ? new double[0] : here.curvature()[part], PARTS + 1);
      equations[part][part] += damping * likelihood.scale(part, counts[part]);
      equations[part][PARTS] = held ? 0 : here.slope()[part];
    }
    for (int pivot = 0; pivot < PARTS; pivot++) { // Gauss-Jordan elimination
      for (int row = 0; row < PARTS; row++) {
        double factor = row == pivot ? 0 : equations[row][pivot] / equations[pivot][pivot];
        for (int column = 0; column <= PARTS; column++) {
          equations[row][column] -= factor * equations[pivot][column];
        }
      }
    }
    for (int part = 0; part < PARTS; part++) {
      double change = equations[part][PARTS] / equations[part][part];
      counts[part] = Math.max(LEAST_COUNT, counts[part] + change);
    }
    return counts;
  }
}
