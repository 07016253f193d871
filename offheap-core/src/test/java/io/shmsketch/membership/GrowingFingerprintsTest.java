package io.shmsketch.membership;

import io.shmsketch.SketchSpec;

/** The contract of a filter, for a growing one whose layers hold fingerprints. */
class GrowingFingerprintsTest extends FilterContract<GrowingBloomFilter> {
  @Override
  protected SketchSpec<GrowingBloomFilter> spec() {
    return GrowingBloomFilter.spec(5000, 1e-9);
  }

  @Override
  protected boolean fitsFixedBuffer() {
    return false;
  }
}
