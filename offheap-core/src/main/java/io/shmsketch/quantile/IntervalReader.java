package io.shmsketch.quantile;

import io.shmsketch.internal.kernel.quantile.Reading;

/**
 * Tells what a quantile sketch has gained since the last look, for reports by interval. It only
 * reads the sketch, so any number of readers can each keep their own intervals, on read-only
 * handles too. One thread at a time may use a reader.
 */
public final class IntervalReader {
  private final DistributionSketch sketch;
  private Reading last = new Reading();

  IntervalReader(DistributionSketch sketch) {
    this.sketch = sketch;
    sketch.read(last);
  }

  /**
   * Returns the values recorded since the last call, or since this reader was made. Each value is
   * in exactly one interval. Read a windowed sketch at least once a window, or values expire
   * unseen.
   */
  public Distribution next() {
    Reading now = new Reading();
    sketch.read(now);
    Distribution added = new Distribution(sketch.scale, now, last);
    last = now;
    return added;
  }
}
