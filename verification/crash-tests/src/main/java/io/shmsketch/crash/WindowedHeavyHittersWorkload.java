package io.shmsketch.crash;

import io.shmsketch.frequency.WindowedHeavyHitters;
import java.util.stream.LongStream;

/** The workload of the frequency sketches, on a window whose tables are full of expired keys. */
final class WindowedHeavyHittersWorkload extends CountingWorkloads.Counting<WindowedHeavyHitters> {
  WindowedHeavyHittersWorkload() {
    super("windowed-heavy-hitters", () -> WindowedHeavyHitters.spec(0.05, WINDOW, SLICES));
  }

  @Override
  void prepare(WindowedHeavyHitters sketch) {
    sketch.addAll(LongStream.range(0, 10_000).toArray());
  }
}
