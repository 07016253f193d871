package io.shmsketch.micrometer;

import io.micrometer.core.instrument.AbstractDistributionSummary;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.micrometer.core.instrument.distribution.NoopHistogram;

/** A distribution summary in sketches. */
final class SharedSummary extends AbstractDistributionSummary {
  private final DistributionStatisticConfig config;
  private final SharedValues amounts;

  SharedSummary(Id id, double scale, DistributionStatisticConfig config, SharedValues amounts) {
    super(id, scale, NoopHistogram.INSTANCE);
    this.config = config;
    this.amounts = amounts;
  }

  @Override
  protected void recordNonNegative(double amount) {
    amounts.record(amount);
  }

  @Override
  public long count() {
    return amounts.count();
  }

  @Override
  public double totalAmount() {
    return amounts.total();
  }

  @Override
  public double max() {
    return amounts.max();
  }

  @Override
  public HistogramSnapshot takeSnapshot() {
    return amounts.snapshot(config, 1);
  }
}
