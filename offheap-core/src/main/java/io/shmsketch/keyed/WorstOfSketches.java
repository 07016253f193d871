package io.shmsketch.keyed;

import io.shmsketch.Health;
import io.shmsketch.Statistics;

/** Sums up the sketches of a map by their number, their greatest error and their worst health. */
final class WorstOfSketches {
  private long count;
  private double error;
  private Health health;

  /** Starts from the health of the map itself. */
  WorstOfSketches(Health own) {
    this.health = own;
  }

  void add(Statistics one) {
    count++;
    error = Math.max(error, one.error());
    add(one.health());
  }

  void add(Health one) {
    if (one.status().compareTo(health.status()) > 0) {
      health = new Health(one.status(), "at least one of its sketches: " + one.advice());
    }
  }

  Health health() {
    return health;
  }

  Statistics statistics(double fill) {
    return new Statistics(count, fill, error, health);
  }
}
