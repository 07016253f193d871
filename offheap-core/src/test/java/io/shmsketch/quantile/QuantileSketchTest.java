package io.shmsketch.quantile;

import io.shmsketch.SketchSpec;

class QuantileSketchTest extends DistributionContract<QuantileSketch> {
  @Override
  SketchSpec<QuantileSketch> spec(double error, ValueRange range) {
    return QuantileSketch.spec(error, range);
  }

  @Override
  long mostOfABucket() {
    return 3_000_000_000_000_000L;
  }
}
