package io.shmsketch.store;

import java.io.IOException;
import java.time.Duration;
import org.agrona.concurrent.Agent;

/** Checkpoints a store on a period. Failures go to the error handler of whoever runs it. */
final class CheckpointAgent implements Agent {
  private final SketchStore store;
  private final long periodNanos;
  private long due;

  CheckpointAgent(SketchStore store, Duration period) {
    if (period.isNegative() || period.isZero()) {
      throw new IllegalArgumentException("the period must be positive, not " + period);
    }
    this.store = store;
    this.periodNanos = period.toNanos();
    this.due = System.nanoTime() + periodNanos;
  }

  @Override
  public int doWork() throws IOException {
    if (System.nanoTime() - due < 0) {
      return 0;
    }
    due = System.nanoTime() + periodNanos;
    store.checkpoint();
    return 1;
  }

  @Override
  public String roleName() {
    return "shmsketch-checkpoint";
  }
}
