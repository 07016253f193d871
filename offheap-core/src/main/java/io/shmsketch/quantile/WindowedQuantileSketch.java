package io.shmsketch.quantile;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.kernel.quantile.Reading;
import io.shmsketch.internal.kernel.quantile.WindowedBucketCounts;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Handle;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.Tenancy;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.Lease;
import io.shmsketch.internal.window.WindowClock;
import io.shmsketch.internal.window.WindowLayout;
import java.time.Duration;
import org.agrona.concurrent.EpochClock;

/**
 * The quantiles of recent values. A value counts for a whole window, and is gone one slice later.
 * There is no background thread and no pause.
 *
 * <p>A bucket counts up to 2^32 - 1 values in each slice, and refuses more with an {@link
 * UpdateRefusedException}.
 */
public final class WindowedQuantileSketch extends DistributionSketch {
  private final Attachment attachment;
  private final WindowedQuantileLayout layout;
  private final WindowedBucketCounts counts;

  WindowedQuantileSketch(Attachment attachment, WindowedQuantileLayout layout) {
    super(attachment, layout.values());
    this.attachment = attachment;
    this.layout = layout;
    this.counts =
        new WindowedBucketCounts(
            Windows.attach(attachment, body, layout.window()), scale, layout.values().counters());
  }

  /**
   * As {@link QuantileSketch#spec(double)}, for a window of at least a second in 1 to 63 slices. It
   * takes the space of {@code slices + 1} plain sketches, and a query reads them all.
   */
  public static SketchSpec<WindowedQuantileSketch> spec(double error, Duration window, int slices) {
    return spec(error, window, slices, ValueRange.DEFAULT);
  }

  /** As {@link #spec(double, Duration, int)}, for another range. */
  public static SketchSpec<WindowedQuantileSketch> spec(
      double error, Duration window, int slices, ValueRange range) {
    QuantileLayout values = new QuantileLayout(error, range);
    return Spec.of(
        new WindowedQuantileLayout(WindowLayout.of(window, slices, values.counters()), values));
  }

  @Override
  public WindowedQuantileSketch withClock(EpochClock clock) {
    return new WindowedQuantileSketch(attachment.withClock(clock), layout);
  }

  /** {@inheritDoc} Each value keeps its age, so it expires here when it does there. */
  @Override
  public void merge(Sketch other) {
    WindowedQuantileSketch source = beforeMerge(other, WindowedQuantileSketch.class);
    mergeHere(
        source,
        (WindowedQuantileSketch to, WindowedQuantileSketch from) -> to.counts.merge(from.counts));
  }

  @Override
  public Health health() {
    Health time = atHere(false, (WindowedQuantileSketch now) -> now.window().health());
    return time.equals(Health.OK) ? super.health() : time;
  }

  @Override
  public long countUnderRange() {
    return atHere(false, (WindowedQuantileSketch now) -> now.counts.underRange());
  }

  @Override
  protected void copyBodyTo(Memory target, long targetBody) {
    counts.window().copyTo(target, targetBody, layout.upgraded().window());
  }

  @Override
  protected WindowClock window() {
    return counts.window();
  }

  @Override
  protected Handle viewOf(Handle newest) {
    return ((WindowedQuantileSketch) newest).withClock(attachment.clock());
  }

  @Override
  void increment(int bucket) {
    add(bucket, 1);
  }

  @Override
  void add(int bucket, long count) {
    try {
      WindowedQuantileSketch now = here(true);
      now.counts.add(bucket, count);
    } catch (Lease.Lost moved) {
      add(bucket, count);
    }
  }

  @Override
  void read(Reading reading) {
    try {
      WindowedQuantileSketch now = here(false);
      now.counts.read(reading);
      Tenancy tenancy = now.attachment.tenancy();
      reading.ticket = tenancy == null ? 0 : tenancy.ticket();
    } catch (Lease.Lost moved) {
      read(reading);
    }
  }
}
