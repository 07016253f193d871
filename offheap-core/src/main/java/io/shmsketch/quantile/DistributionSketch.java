package io.shmsketch.quantile;

import io.shmsketch.Health;
import io.shmsketch.Mergeable;
import io.shmsketch.Statistics;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.quantile.BucketScale;
import io.shmsketch.internal.kernel.quantile.Reading;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.type.Attachment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Records numbers, and reports every quantile, from the least value to the greatest, within a
 * relative error. That holds for any values in any order; nothing is left to chance.
 *
 * <p>Each query makes one pass over the sketch, and sees every value whose recording had returned.
 * To ask several questions of the same values, take a {@link #distribution}.
 */
public abstract class DistributionSketch extends AbstractSketch implements Mergeable, Quantiles {
  /** A batch checks this often that the sketch has not been replaced. */
  private static final int VALUES_PER_CHECK = 64;

  final BucketScale scale;
  private final QuantileLayout layout;

  DistributionSketch(Attachment attachment, QuantileLayout layout) {
    super(attachment);
    this.layout = layout;
    this.scale = layout.scale();
  }

  abstract void increment(int bucket);

  /** Adds a count above zero. */
  abstract void add(int bucket, long count);

  /** Replaces the content of a reading by the counts now. */
  abstract void read(Reading reading);

  /** Returns the relative error that was asked for. */
  public final double error() {
    return layout.error();
  }

  /** Returns the values that this sketch keeps within its error. */
  public final ValueRange range() {
    return layout.range();
  }

  /**
   * Records a value. One that is too close to zero for the {@link #range} counts as zero.
   *
   * @throws IllegalArgumentException unless the range {@linkplain ValueRange#accepts accepts} it
   */
  public final void record(double value) {
    int bucket = bucketOf(value);
    beforeUpdate();
    increment(bucket);
  }

  /** As {@link #record(double)}. */
  public final void record(long value) {
    record((double) value);
  }

  /**
   * Records a value {@code count} times, at the cost of recording it once.
   *
   * @throws UpdateRefusedException if the value's bucket cannot count so many
   */
  public final void record(double value, long count) {
    int bucket = bucketOf(value);
    Checks.inRange("a count", count, 0, Long.MAX_VALUE);
    beforeUpdate();
    if (count == 1) {
      increment(bucket);
    } else if (count > 1) {
      add(bucket, count);
    }
  }

  /** As {@link #record(double, long)}. */
  public final void record(long value, long count) {
    record((double) value, count);
  }

  /** Records the values at {@code from} up to {@code to}, or none if any is refused. */
  public final void recordAll(double[] values, int from, int to) {
    Objects.checkFromToIndex(from, to, values.length);
    recordAll(values, null, from, to);
  }

  /** As {@link #recordAll(double[], int, int)}. */
  public final void recordAll(long[] values, int from, int to) {
    Objects.checkFromToIndex(from, to, values.length);
    recordAll(null, values, from, to);
  }

  /** One of the arrays is null. A test of that is much faster than a call for each value. */
  private void recordAll(double @Nullable [] doubles, long @Nullable [] longs, int from, int to) {
    beforeUpdate();
    for (int i = from; i < to; i++) {
      bucketOf(valueAt(doubles, longs, i));
    }
    int i = from;
    try {
      for (; i < to; i++) {
        if ((i - from) % VALUES_PER_CHECK == 0) {
          beforeUpdate();
        }
        increment(bucketOf(valueAt(doubles, longs, i)));
      }
    } catch (RuntimeException e) {
      throw Batches.stopped(e, i - from);
    }
  }

  private static double valueAt(double @Nullable [] doubles, long @Nullable [] longs, int index) {
    return doubles != null ? doubles[index] : (double) Objects.requireNonNull(longs)[index];
  }

  private int bucketOf(double value) {
    int bucket = scale.bucketOf(value);
    return bucket != BucketScale.NONE ? bucket : counterUnderRange(value);
  }

  /** A store migrates a sketch that has no such counter, but a caller's buffer cannot grow. */
  private int counterUnderRange(double value) {
    if (!range().accepts(value) || layout.counters() == scale.buckets()) {
      throw new IllegalArgumentException("a value must be " + range() + ", not " + value);
    }
    return scale.buckets();
  }

  /** Returns how many of the values counted as zero were only too small for the {@link #range}. */
  public abstract long countUnderRange();

  @Override
  public Health health() {
    long underRange = countUnderRange();
    return underRange == 0 || underRange <= count() / 100
        ? super.health()
        : new Health(
            Health.Status.WARNING,
            "%d values were smaller than %s and count as zero; rebuild it with a wider range"
                .formatted(underRange, range().smallest()));
  }

  /** Returns the values now, as a copy that does not change. */
  public final Distribution distribution() {
    try (Reading reading = Reading.borrow()) {
      read(reading);
      return new Distribution(scale, reading, new Reading());
    }
  }

  /** Returns a reader whose first interval begins now. */
  public final IntervalReader intervals() {
    return new IntervalReader(this);
  }

  @Override
  public final long count() {
    try (Reading reading = Reading.borrow()) {
      read(reading);
      return reading.total();
    }
  }

  @Override
  public final double quantile(double q) {
    try (Reading reading = Reading.borrow()) {
      read(reading);
      return reading.quantile(scale, q);
    }
  }

  @Override
  public final double[] quantiles(double... qs) {
    return distribution().quantiles(qs);
  }

  @Override
  public final long rank(double value) {
    try (Reading reading = Reading.borrow()) {
      read(reading);
      return reading.rank(scale, value);
    }
  }

  @Override
  public final double sum() {
    try (Reading reading = Reading.borrow()) {
      read(reading);
      return reading.sum(scale);
    }
  }

  @Override
  public final double mean() {
    try (Reading reading = Reading.borrow()) {
      read(reading);
      return reading.mean(scale);
    }
  }

  @Override
  public final Statistics statistics() {
    Distribution values = distribution();
    double fill = (double) values.buckets().size() / scale.buckets();
    return new Statistics(values.count(), fill, error(), health());
  }
}
