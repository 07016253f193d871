package io.shmsketch.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.AbstractMeter;
import io.micrometer.core.instrument.Counter;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.store.SketchStore;
import java.util.function.ObjDoubleConsumer;

/** A counter that is one key of a {@link CounterMap}. */
final class SharedCounter extends AbstractMeter implements Counter {
  private static final int FIRST_KEYS = 16;

  private final byte[] key;
  private final MeterSketch<CounterMap> counts;
  private final ObjDoubleConsumer<CounterMap> add;

  /** The map holds whole numbers, so fractions wait in this process until they make one. */
  private double fraction;

  SharedCounter(Id id, SketchStore store) {
    super(id);
    Series series = Series.of(id, id.getBaseUnit(), "_total");
    this.key = series.key().getBytes(UTF_8);
    this.add = (map, amount) -> map.addAndGet(key, (long) amount);
    this.counts =
        new MeterSketch<>(
            series,
            create ->
                create
                    ? store.openOrCreate(series.sketch(), CounterMap.spec(FIRST_KEYS).textKeys())
                    : store.open(series.sketch(), CounterMap.class));
    counts.update(0, add); // Prometheus sees the first increment only if it has seen the zero.
  }

  @Override
  public void increment(double amount) {
    if (amount > 0 && Double.isFinite(amount)) { // Any other would spoil the count for good.
      counts.update(amount == Math.rint(amount) ? amount : takeWhole(amount), add);
    }
  }

  @Override
  public double count() {
    return (double) counts.read(map -> map.get(key), 0L) + fraction();
  }

  private synchronized double takeWhole(double amount) {
    double whole = Math.floor(fraction + amount);
    fraction = fraction + amount - whole;
    return whole;
  }

  private synchronized double fraction() {
    return fraction;
  }
}
