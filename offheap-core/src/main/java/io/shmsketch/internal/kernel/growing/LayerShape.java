package io.shmsketch.internal.kernel.growing;

import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.memory.Memory;

/** The kind and size of one layer of a growing filter, which a file stores as one word. */
public interface LayerShape {
  /**
   * Reads a stored shape.
   *
   * @throws IllegalArgumentException if no layer has it
   */
  static LayerShape unpack(long word) {
    return word >>> FingerprintLayer.Shape.KIND_SHIFT == FingerprintLayer.Shape.KIND
        ? FingerprintLayer.Shape.unpack(word)
        : new BloomLayer.Shape(BlockShape.unpack(word));
  }

  long pack();

  long bytes();

  /** Returns the layer whose bytes start at {@code base}. */
  Layer at(Memory memory, long base);
}
