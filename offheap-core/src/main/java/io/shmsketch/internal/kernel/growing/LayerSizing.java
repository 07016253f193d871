package io.shmsketch.internal.kernel.growing;

import io.shmsketch.internal.kernel.bloom.BlockSizing;
import java.util.Optional;

/**
 * Decides how many keys each layer of a growing filter takes, and at what rate. The rates fall
 * geometrically, so their sum stays under the rate that was asked for (Almeida et al.).
 *
 * @param capacity the keys of the first layer
 * @param maxBytes the size that the whole sketch may not pass
 */
public record LayerSizing(long capacity, double fpp, long maxBytes) {
  public static final int MAX_LAYERS = 24;

  /** Each layer holds 2^this times the keys of the one before: few layers make fast queries. */
  private static final int GROWTH_SHIFT = 2;

  /** Each layer's rate is this share of the one before. */
  private static final double TIGHTENING = 0.75;

  /** The part of the rate that is set aside for keys whose whole hashes collide. */
  private static final double COLLISION_SHARE = 0.25;

  /** The rate at which a Bloom filter takes about as much space as fingerprints do. */
  private static final double FINGERPRINTS_FROM = 1e-9;

  /** Room for the error of counting by sample, which is five of its standard deviations. */
  private static final double SLACK = 1.04;

  /** A layer is full after at least 2^this sampled keys, unless it holds fewer keys than that. */
  private static final int MIN_SAMPLES_SHIFT = 14;

  /**
   * Returns the shape for a layer, unless a 64-bit hash cannot keep the rate with that many keys.
   */
  public Optional<LayerShape> shapeOf(int layer) {
    double keys = SLACK * Math.scalb((double) capacity, GROWTH_SHIFT * layer);
    double collisions = 2.01 * keys * 0x1p-64;
    double collisionsSoFar = collisions / (1 - 1.0 / (1 << GROWTH_SHIFT));
    if (layer >= MAX_LAYERS || keys > 1e11 || collisionsSoFar > COLLISION_SHARE * fpp) {
      return Optional.empty();
    }
    double rate =
        fpp * (1 - COLLISION_SHARE) * (1 - TIGHTENING) * StrictMath.pow(TIGHTENING, layer);
    long room = (long) keys + 16;
    return Optional.of(
        FingerprintLayer.RATE <= rate && rate <= FINGERPRINTS_FROM
            ? FingerprintLayer.Shape.holding(room)
            : new BloomLayer.Shape(BlockSizing.chooseForBits(room, rate + collisions)));
  }

  /** Returns how many sampled keys fill a layer. */
  long samplesWhenFull(int layer) {
    return keysOf(layer) >>> sampleShift(layer);
  }

  /** One key in 2^this is counted when it enters a layer, so that adds rarely share a counter. */
  int sampleShift(int layer) {
    return Math.max(
        0, Long.SIZE - 1 - Long.numberOfLeadingZeros(keysOf(layer)) - MIN_SAMPLES_SHIFT);
  }

  long keysOf(int layer) {
    return capacity << Math.min(GROWTH_SHIFT * layer, Long.numberOfLeadingZeros(capacity) - 1);
  }
}
