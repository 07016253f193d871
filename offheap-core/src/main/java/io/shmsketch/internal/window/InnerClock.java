package io.shmsketch.internal.window;

import org.agrona.concurrent.EpochClock;

/**
 * The clock of a sketch inside a map that is on event time. Each sketch records its own time, but
 * an update to any of them must age them all. So a sketch first records each new slice in the map,
 * and none reads a time before the map's.
 *
 * @param outer the time of the map
 * @param clock the caller's clock
 */
public record InnerClock(SharedClock outer, EpochClock clock) implements EpochClock {
  @Override
  public long time() {
    return Math.max(clock.time(), outer.recorded());
  }

  /** Returns a clock of the same readings that leaves the map's time alone. */
  public EpochClock forTrial() {
    return () -> time();
  }

  void advanceOuterTo(long millis) {
    outer.record(millis);
  }
}
