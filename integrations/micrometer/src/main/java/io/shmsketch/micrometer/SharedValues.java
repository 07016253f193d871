package io.shmsketch.micrometer;

import io.micrometer.core.instrument.distribution.CountAtBucket;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.micrometer.core.instrument.distribution.ValueAtPercentile;
import io.shmsketch.SketchSpec;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.quantile.ValueRange;
import io.shmsketch.quantile.WindowedQuantileSketch;
import io.shmsketch.store.SketchStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;

/**
 * The values of a timer or a summary. As in Micrometer's own meters, the count and the total cover
 * all time, while the maximum and the percentiles cover a window. So there are two sketches.
 */
final class SharedValues {
  private static final double ERROR = 0.01;
  private static final int SLICES = 5;
  private static final int FIRST_KEYS = 4;
  private static final Distribution NONE =
      QuantileSketch.spec(ERROR, ValueRange.nonNegative(1, 1)).allocateDirect().distribution();

  private final ValueRange range;
  private final MeterSketch<DistributionSketch> all;
  private final MeterSketch<DistributionSketch> recent;

  SharedValues(SketchStore store, Series series, ValueRange range, Duration window) {
    this.range = range;
    this.all = open(store, series, QuantileSketch.spec(ERROR, range));
    this.recent =
        open(
            store,
            new Series(series.sketch() + "_recent", series.key()),
            recentSpec(range, window));
  }

  static SketchSpec<WindowedQuantileSketch> recentSpec(ValueRange range, Duration window) {
    return WindowedQuantileSketch.spec(ERROR, window, SLICES, range);
  }

  private static MeterSketch<DistributionSketch> open(
      SketchStore store, Series series, SketchSpec<? extends DistributionSketch> each) {
    var map = SketchMap.spec(each, FIRST_KEYS).textKeys();
    return new MeterSketch<>(
        series,
        create ->
            create
                ? store.openOrCreate(series.sketch(), map).getOrCreate(series.key())
                : (DistributionSketch)
                    store.open(series.sketch(), SketchMap.class).get(series.key()));
  }

  /** Records a value. One below the range counts as zero, and one above it as its largest. */
  void record(double value) {
    double within = value < range.smallest() ? 0 : Math.min(value, range.largest());
    all.update(within, DistributionSketch::record);
    recent.update(within, DistributionSketch::record);
  }

  long count() {
    return all.read(DistributionSketch::count, 0L);
  }

  double total() {
    return all.read(DistributionSketch::sum, 0.0);
  }

  double max() {
    return quantileOf(recent.read(DistributionSketch::distribution, NONE), 1);
  }

  /** Takes a snapshot, whose values are those of the sketches times {@code scale}. */
  HistogramSnapshot snapshot(DistributionStatisticConfig config, double scale) {
    Distribution ever = all.read(DistributionSketch::distribution, NONE);
    Distribution lately = recent.read(DistributionSketch::distribution, NONE);
    ValueAtPercentile[] percentiles =
        Arrays.stream(Objects.requireNonNullElse(config.getPercentiles(), new double[0]))
            .mapToObj(q -> new ValueAtPercentile(q, scale * quantileOf(lately, q)))
            .toArray(ValueAtPercentile[]::new);
    CountAtBucket[] buckets =
        config.getHistogramBuckets(false).stream()
            .map(edge -> new CountAtBucket(edge.doubleValue(), countUpTo(lately, edge / scale)))
            .toArray(CountAtBucket[]::new);
    return new HistogramSnapshot(
        ever.count(),
        scale * ever.sum(),
        scale * quantileOf(lately, 1),
        percentiles,
        buckets,
        null);
  }

  private static double countUpTo(Distribution values, double edge) {
    return values.buckets().stream()
        .filter(bucket -> bucket.low() <= edge)
        .mapToDouble(bucket -> (double) bucket.count())
        .sum();
  }

  /** Micrometer's own meters give 0 for an empty window. */
  private static double quantileOf(Distribution values, double q) {
    return values.isEmpty() ? 0 : values.quantile(q);
  }
}
