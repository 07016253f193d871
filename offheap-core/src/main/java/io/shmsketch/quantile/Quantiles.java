package io.shmsketch.quantile;

/**
 * Answers about a collection of numbers. They are the exact answers for the numbers as a sketch
 * keeps them: each rounded by less than its relative error.
 */
public interface Quantiles {
  /** Returns how many values there are, exactly. */
  long count();

  /** Returns whether there are no values. */
  default boolean isEmpty() {
    return count() == 0;
  }

  /**
   * Returns the least value at or below which a share {@code q} of the values lie.
   *
   * @param q from 0 to 1, so that p99.9 is 0.999
   * @throws IllegalStateException if there are no values
   */
  double quantile(double q);

  /** As {@link #quantile} for each share in turn, all from the same values. */
  double[] quantiles(double... qs);

  /**
   * Returns how many values are below {@code value}. One that is within the relative error of it
   * may count on either side.
   */
  long rank(double value);

  /** Returns the least value, which is quantile 0. */
  default double min() {
    return quantile(0);
  }

  /** Returns the greatest value, which is quantile 1. */
  default double max() {
    return quantile(1);
  }

  /**
   * Returns the sum, or 0 if there are no values. If they have both signs, its error is relative to
   * the sum of their magnitudes.
   */
  double sum();

  /**
   * Returns the mean. If the values have both signs, its error is relative to their mean magnitude.
   *
   * @throws IllegalStateException if there are no values
   */
  double mean();
}
