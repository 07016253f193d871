package io.shmsketch.internal.kernel.theta;

/**
 * What a sample says about its set. Each key is in it with the chance p = theta / 2^63.
 *
 * <p>With c keys in the sample, the number outside it has a negative binomial distribution. The
 * bounds use the gamma distribution of the same mean and variance, whose shape is c(1 - p) and
 * whose scale is 1 / p. Unlike a multiple of the standard error, that stays right for an
 * intersection with only a few keys in its sample, or none.
 */
public final class SampleStatistics {
  private SampleStatistics() {}

  public static long estimate(int sampled, long theta) {
    return Math.round(sampled / chance(theta));
  }

  /** Returns the standard deviation of the estimate, as a share of the true count. */
  public static double standardError(int sampled, long theta) {
    return Math.sqrt((1 - chance(theta)) / Math.max(1, sampled));
  }

  public static long lowerBound(int sampled, long theta, double deviations) {
    double p = chance(theta);
    return (long) (sampled + gammaQuantile(sampled * (1 - p), -deviations) / p);
  }

  /** One is added to the shape, as in Garwood's interval: the next key might just have missed. */
  public static long upperBound(int sampled, long theta, double deviations) {
    double p = chance(theta);
    return theta == Sample.ALL
        ? sampled
        : (long) Math.ceil(sampled + gammaQuantile(sampled * (1 - p) + 1, deviations) / p);
  }

  /**
   * Returns a bound on the share of a set that a part of it makes up: the lower one for negative
   * deviations. This is Wilson's interval with half a key of slack, narrowed for a sample that
   * holds much of the set.
   */
  public static double boundOfShare(int part, int whole, long theta, double deviations) {
    double side = Math.copySign(1, deviations);
    double share = (part + (theta == Sample.ALL ? 0 : side / 2)) / whole;
    if (share <= 0 || share >= 1 || Double.isInfinite(deviations)) {
      return theta == Sample.ALL ? share : Math.max(0, side);
    }
    double width = deviations * deviations * (1 - chance(theta)) / whole;
    double spread = Math.sqrt(width * (share * (1 - share) + width / 4));
    return (share + width / 2 + side * spread) / (1 + width);
  }

  /** Wilson and Hilferty's approximation: the cube root of a gamma variable is nearly normal. */
  private static double gammaQuantile(double shape, double deviations) {
    double root = 1 - 1 / (9 * shape) + deviations / (3 * Math.sqrt(shape));
    return root > 0 ? shape * root * root * root : 0;
  }

  private static double chance(long theta) {
    return theta / (double) Sample.ALL;
  }
}
