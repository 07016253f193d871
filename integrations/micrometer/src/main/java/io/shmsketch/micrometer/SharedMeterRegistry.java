package io.shmsketch.micrometer;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.HistogramGauges;
import io.micrometer.core.instrument.distribution.pause.PauseDetector;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shmsketch.quantile.ValueRange;
import io.shmsketch.store.SketchStore;
import java.time.Duration;

/**
 * A registry whose timers, distribution summaries and counters record into the sketches of a store.
 * All processes that use the store then have one count and one p99, which outlive each of them. In
 * Spring Boot, declare it as a bean.
 *
 * <p>Each name has its own files, in which the tags are the key, as in {@code
 * method=GET,uri=/cart}.
 *
 * <table>
 *   <caption>The sketches of a meter named {@code a.b}</caption>
 *   <tr><td>Timer<td>{@code a_b_seconds} has all values, {@code a_b_seconds_recent} a window's
 *   <tr><td>Distribution summary<td>{@code a_b} and {@code a_b_recent}, with any base unit added
 *   <tr><td>Counter<td>{@code a_b_total}
 * </table>
 *
 * <p>Gauges and other meters describe one process, so they stay in its memory. Recording never
 * throws: if a sketch cannot be written, the value is dropped and a warning is logged.
 */
public final class SharedMeterRegistry extends SimpleMeterRegistry {
  private static final ValueRange SECONDS = ValueRange.nonNegative(1e-8, 1e6);
  private static final ValueRange AMOUNTS = ValueRange.nonNegative(1e-6, 1e13);

  private final SketchStore store;
  private final Duration window;

  /** Gives percentiles and maxima of the last five minutes. The caller closes the store. */
  public SharedMeterRegistry(SketchStore store) {
    this(store, Duration.ofMinutes(5));
  }

  /** Gives percentiles and maxima of a window, which must be the same in all processes. */
  public SharedMeterRegistry(SketchStore store, Duration window) {
    var unused = SharedValues.recentSpec(SECONDS, window); // A bad window is refused now.
    this.store = store;
    this.window = window;
  }

  @Override
  protected Timer newTimer(Meter.Id id, DistributionStatisticConfig config, PauseDetector pauses) {
    SharedValues values = new SharedValues(store, Series.of(id, "seconds", ""), SECONDS, window);
    Timer timer = new SharedTimer(id, clock, pauses, config, values);
    HistogramGauges.registerWithCommonFormat(timer, this);
    return timer;
  }

  @Override
  protected DistributionSummary newDistributionSummary(
      Meter.Id id, DistributionStatisticConfig config, double scale) {
    SharedValues values =
        new SharedValues(store, Series.of(id, id.getBaseUnit(), ""), AMOUNTS, window);
    DistributionSummary summary = new SharedSummary(id, scale, config, values);
    HistogramGauges.registerWithCommonFormat(summary, this);
    return summary;
  }

  @Override
  protected Counter newCounter(Meter.Id id) {
    return new SharedCounter(id, store);
  }
}
