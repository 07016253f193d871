package io.shmsketch.quantile;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.kernel.quantile.BucketCounts;
import io.shmsketch.internal.kernel.quantile.Reading;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;

/** The quantiles of all values ever recorded. Recording one is a single atomic instruction. */
public final class QuantileSketch extends DistributionSketch {
  private final BucketCounts counts;

  QuantileSketch(Attachment attachment, QuantileLayout layout) {
    super(attachment, layout);
    this.counts = new BucketCounts(memory, body, scale, layout.counters());
  }

  /**
   * Returns the spec of a sketch with a relative error, such as 0.01, for {@link
   * ValueRange#DEFAULT}. At 0.01 it takes 93 KiB, and half the error takes twice the space.
   */
  public static SketchSpec<QuantileSketch> spec(double error) {
    return spec(error, ValueRange.DEFAULT);
  }

  /** As {@link #spec(double)}, for another range. A narrower one is smaller and faster to read. */
  public static SketchSpec<QuantileSketch> spec(double error, ValueRange range) {
    return Spec.of(new QuantileLayout(error, range));
  }

  @Override
  public void merge(Sketch other) {
    counts.merge(beforeMerge(other, QuantileSketch.class).counts);
  }

  @Override
  public long countUnderRange() {
    return counts.underRange();
  }

  @Override
  protected void copyBodyTo(Memory target, long targetBody) {
    target.putWords(targetBody, memory, body, BucketCounts.bytes(counts.counters()));
  }

  @Override
  void increment(int bucket) {
    BucketCounts.increment(memory, body, bucket);
  }

  @Override
  void add(int bucket, long count) {
    counts.add(bucket, count);
  }

  @Override
  void read(Reading reading) {
    counts.read(reading);
  }

  @Override
  protected void verifyBody() {
    var unused = count(); // Reading rejects counts that no writer could have made.
  }
}
