package io.shmsketch.internal.kernel.quantile;

/**
 * Maps values to <em>buckets</em>, which are numbered from 0 in the order of their values: the
 * negative ones if there are any, then one for zero, then the positive ones.
 *
 * <p>A bucket holds the values that round to the same number when only a few binary digits are kept
 * after the leading one. Rounding to d digits has a relative error below 2^-(d + 1). The bits of
 * positive doubles are in the order of their values, so the rounding is an addition and a shift,
 * and no logarithm is needed. Rounding to the nearest, and not down, makes a bucket's value a round
 * number, so small integers are reported exactly.
 *
 * @param shift how many low bits of a double are rounded away
 * @param smallestBits the bits of the smallest magnitude that fits, apart from zero
 * @param largestBits the bits of the largest magnitude that fits
 * @param origin what to subtract from a positive value's bits so that the shift gives its bucket
 * @param zero the bucket of zero, which is also the number of negative buckets
 */
public record BucketScale(int shift, long smallestBits, long largestBits, long origin, int zero) {
  /** What {@link #bucketOf} returns for a value that does not fit. */
  public static final int NONE = -1;

  private static final int FRACTION_BITS = 52;

  /** A query reads every bucket, so more than this would make a sketch useless. */
  private static final int MAX_BUCKETS_PER_SIGN = 1 << 23;

  /** Returns the coarsest scale that is within an error, for positive normal magnitudes. */
  public static BucketScale of(double error, double smallest, double largest, boolean negatives) {
    int shift = FRACTION_BITS - Math.min(FRACTION_BITS - 1, -Math.getExponent(error) - 1);
    long half = 1L << (shift - 1);
    long smallestBits = Double.doubleToRawLongBits(smallest);
    long largestBits = Double.doubleToRawLongBits(largest);
    long first = (smallestBits + half) >>> shift;
    long perSign = ((largestBits + half) >>> shift) - first + 1;
    if (perSign > MAX_BUCKETS_PER_SIGN) {
      throw new IllegalArgumentException(
          "the sketch would have too many buckets; ask for a larger error or a narrower range");
    }
    int zero = negatives ? (int) perSign : 0;
    return new BucketScale(
        shift, smallestBits, largestBits, ((first - zero - 1) << shift) - half, zero);
  }

  public int buckets() {
    return positiveBucket(largestBits) + 1;
  }

  /** Returns a value's bucket, or {@link #NONE}. */
  public int bucketOf(double value) {
    long bits = Double.doubleToRawLongBits(value);
    if (fits(bits)) {
      return positiveBucket(bits);
    }
    long magnitude = bits & Long.MAX_VALUE;
    if (magnitude == 0) {
      return zero;
    }
    return zero > 0 && fits(magnitude) ? 2 * zero - positiveBucket(magnitude) : NONE;
  }

  /** Returns the value that stands for all those of a bucket. */
  public double value(int bucket) {
    return at(bucket, 1);
  }

  /** Returns the low end of a bucket. */
  public double low(int bucket) {
    return at(bucket, bucket < zero ? 2 : 0);
  }

  /** Returns the high end of a bucket. */
  public double high(int bucket) {
    return at(bucket, bucket < zero ? 0 : 2);
  }

  /** Returns the point so many half widths from the end of a bucket that is nearer to zero. */
  private double at(int bucket, long halves) {
    if (bucket == zero) {
      return 0;
    }
    long positive = (long) zero + Math.abs(bucket - zero);
    long bits = origin + (positive << shift) + (halves << (shift - 1));
    // The outermost buckets reach past the range, where they can hold nothing.
    double magnitude = Double.longBitsToDouble(Math.max(smallestBits, Math.min(largestBits, bits)));
    return bucket < zero ? -magnitude : magnitude;
  }

  private boolean fits(long bits) {
    return bits >= smallestBits && bits <= largestBits;
  }

  private int positiveBucket(long bits) {
    return (int) ((bits - origin) >>> shift);
  }
}
