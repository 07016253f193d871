package io.shmsketch.micrometer;

import io.micrometer.core.instrument.AbstractTimer;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.micrometer.core.instrument.distribution.NoopHistogram;
import io.micrometer.core.instrument.distribution.pause.PauseDetector;
import io.micrometer.core.instrument.util.TimeUtils;
import java.util.concurrent.TimeUnit;

/** A timer whose sketches hold seconds. */
final class SharedTimer extends AbstractTimer {
  private static final double NANOS_PER_SECOND = 1e9;

  private final DistributionStatisticConfig config;
  private final SharedValues seconds;

  SharedTimer(
      Id id,
      Clock clock,
      PauseDetector pauses,
      DistributionStatisticConfig config,
      SharedValues seconds) {
    super(id, clock, pauses, TimeUnit.SECONDS, NoopHistogram.INSTANCE);
    this.config = config;
    this.seconds = seconds;
  }

  @Override
  protected void recordNonNegative(long amount, TimeUnit unit) {
    seconds.record((double) unit.toNanos(amount) / NANOS_PER_SECOND);
  }

  @Override
  public long count() {
    return seconds.count();
  }

  @Override
  public double totalTime(TimeUnit unit) {
    return TimeUtils.secondsToUnit(seconds.total(), unit);
  }

  @Override
  public double max(TimeUnit unit) {
    return TimeUtils.secondsToUnit(seconds.max(), unit);
  }

  @Override
  public HistogramSnapshot takeSnapshot() {
    return seconds.snapshot(config, NANOS_PER_SECOND);
  }
}
