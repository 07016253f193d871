package io.shmsketch.quantile;

import io.shmsketch.internal.kernel.quantile.BucketScale;
import io.shmsketch.internal.kernel.quantile.Reading;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The values that one pass over a quantile sketch found. It is immutable, so its answers agree with
 * each other whatever writers do, and it outlives the sketch.
 */
public final class Distribution implements Quantiles {
  /**
   * The values that a sketch cannot tell apart.
   *
   * @param value what a quantile that falls here is reported as
   * @param low no value here is lower
   * @param high no value here is higher
   * @param count how many values are here
   */
  public record Bucket(double value, double low, double high, long count) {}

  private final BucketScale scale;
  private final Reading values;

  /** Takes the values that a reading has and an earlier one lacks. */
  Distribution(BucketScale scale, Reading reading, Reading earlier) {
    this.scale = scale;
    this.values = reading.since(earlier);
  }

  /** Returns the buckets that hold any value, lowest first. */
  public List<Bucket> buckets() {
    return IntStream.range(0, values.size()).mapToObj(this::bucketAt).toList();
  }

  private Bucket bucketAt(int entry) {
    int bucket = values.bucket(entry);
    return new Bucket(
        scale.value(bucket), scale.low(bucket), scale.high(bucket), values.count(entry));
  }

  @Override
  public long count() {
    return values.total();
  }

  @Override
  public double quantile(double q) {
    return values.quantile(scale, q);
  }

  @Override
  public double[] quantiles(double... qs) {
    return Arrays.stream(qs).map(this::quantile).toArray();
  }

  @Override
  public long rank(double value) {
    return values.rank(scale, value);
  }

  @Override
  public double sum() {
    return values.sum(scale);
  }

  @Override
  public double mean() {
    return values.mean(scale);
  }

  @Override
  public String toString() {
    return isEmpty()
        ? "no values"
        : "count %s, min %s, p50 %s, p99 %s, max %s"
            .formatted(count(), min(), quantile(0.5), quantile(0.99), max());
  }
}
