package io.shmsketch.crash;

import io.shmsketch.quantile.QuantileSketch;

/** The workload of the plain quantile sketch. */
final class QuantileSketchWorkload extends DistributionWorkload<QuantileSketch> {
  QuantileSketchWorkload() {
    super("quantiles", () -> QuantileSketch.spec(0.05));
  }
}
