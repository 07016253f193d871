package io.shmsketch.quantile;

/**
 * The values that a quantile sketch keeps within its error: zero, and those whose magnitude is from
 * {@code smallest} to {@code largest}, both included. A sketch's size is proportional to the
 * logarithm of {@code largest / smallest}, and doubles with {@code negatives}.
 *
 * @param smallest at least 1e-250
 * @param largest at most 1e250
 * @param negatives whether values below zero are accepted
 */
public record ValueRange(double smallest, double largest, boolean negatives) {
  /** Magnitudes from 1e-9 to 1e19, of either sign: every {@code long}, and seconds to the nano. */
  public static final ValueRange DEFAULT = signed(1e-9, 1e19);

  /** Checks the magnitudes, whose limits keep any sum of values finite. */
  public ValueRange {
    if (!(smallest >= 1e-250 && smallest <= largest && largest <= 1e250)) {
      throw new IllegalArgumentException(
          "a range needs 1e-250 <= smallest <= largest <= 1e250, and always includes zero; not "
              + smallest
              + " and "
              + largest);
    }
  }

  /** Returns the range of zero and the values from {@code smallest} to {@code largest}. */
  public static ValueRange nonNegative(double smallest, double largest) {
    return new ValueRange(smallest, largest, false);
  }

  /** As {@link #nonNegative}, with the negatives of those values too. */
  public static ValueRange signed(double smallest, double largest) {
    return new ValueRange(smallest, largest, true);
  }

  /**
   * Returns whether a sketch of this range takes a value. That includes those that are too close to
   * zero for the range, such as rounding errors, which it counts as zero.
   */
  public boolean accepts(double value) {
    return value <= largest && value >= (negatives ? -largest : 0);
  }

  /** Returns whether a value is in this range. */
  public boolean contains(double value) {
    double magnitude = negatives ? Math.abs(value) : value;
    return value == 0 || (magnitude >= smallest && magnitude <= largest);
  }

  @Override
  public String toString() {
    return "0, or " + smallest + " to " + largest + (negatives ? " of either sign" : "");
  }
}
