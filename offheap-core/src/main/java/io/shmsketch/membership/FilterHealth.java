package io.shmsketch.membership;

import io.shmsketch.Health;
import io.shmsketch.Statistics;
import io.shmsketch.internal.kernel.bloom.FullnessGuard;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import java.util.Locale;

/** Turns the measurements of a Bloom filter into the reports that users see. */
final class FilterHealth {
  /** A measured rate may exceed the one asked for by this factor, since it comes from a sample. */
  private static final double NOISE = 1.05;

  private FilterHealth() {}

  static Health of(Occupancy occupancy, double fpp) {
    boolean full = occupancy.rate() >= FullnessGuard.limit(fpp);
    if (!full && occupancy.rate() <= NOISE * fpp) {
      return Health.OK;
    }
    return new Health(
        full ? Health.Status.FAILING : Health.Status.WARNING,
        String.format(
            Locale.ROOT,
            "overfilled: the false-positive rate is %.2g, and %s was asked for; rebuild it with a"
                + " larger capacity, or use a growing filter",
            occupancy.rate(),
            fpp));
  }

  static Statistics statistics(Occupancy occupancy, Health health) {
    return new Statistics(occupancy.keys(), occupancy.fill(), occupancy.rate(), health);
  }
}
