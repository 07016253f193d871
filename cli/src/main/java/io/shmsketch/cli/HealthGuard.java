package io.shmsketch.cli;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.internal.type.Spec;
import java.nio.file.Path;

/**
 * Stops adds to a sketch that has lost its accuracy, so that overfilling never drops lines
 * silently.
 */
final class HealthGuard {
  /** Between two looks a filter takes at most this share of its capacity, as a divisor. */
  private static final int LOOKS_PER_CAPACITY = 64;

  /** The sketch's health is failing. */
  static final class Unhealthy extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unhealthy(String message) {
      super(message);
    }
  }

  private final Sketch sketch;
  private final Path file;
  private final long interval;
  private long sinceLook;

  HealthGuard(Sketch sketch, Path file) {
    this.sketch = sketch;
    this.file = file;
    Spec<?> spec = (Spec<?>) sketch.spec();
    boolean overfills = spec.parameters().containsKey("fpp") && !spec.layout().grows();
    long capacity =
        overfills ? spec.parameters().getOrDefault("capacity", 0).longValue() : Integer.MAX_VALUE;
    this.interval = Math.max(1, capacity / LOOKS_PER_CAPACITY);
    look();
  }

  int batchSize(int wanted) {
    return (int) Math.min(wanted, interval);
  }

  /** Takes the number of keys that a batch added. */
  void added(int keys) {
    sinceLook += keys;
    if (sinceLook >= interval) {
      look();
    }
  }

  void look() {
    sinceLook = 0;
    Health health = sketch.health();
    if (health.status() == Health.Status.FAILING) {
      throw new Unhealthy(file + ": " + health.advice());
    }
  }
}
