package io.shmsketch.crash;

import io.shmsketch.quantile.WindowedQuantileSketch;
import java.util.stream.LongStream;

/** The workload of the windowed quantile sketch. */
final class WindowedQuantileSketchWorkload extends DistributionWorkload<WindowedQuantileSketch> {
  WindowedQuantileSketchWorkload() {
    super("windowed-quantiles", () -> WindowedQuantileSketch.spec(0.05, WINDOW, SLICES));
  }

  /** Leaves counts that expire, and that writers must replace. */
  @Override
  void prepare(WindowedQuantileSketch sketch) {
    LongStream.range(0, VALUES).forEach(value -> sketch.record(value, 1000));
  }
}
