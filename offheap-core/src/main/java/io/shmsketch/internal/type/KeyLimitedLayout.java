package io.shmsketch.internal.type;

import io.shmsketch.Sketch;

/** A layout whose limit on the length of keys a resize can raise. */
public interface KeyLimitedLayout<T extends Sketch> extends Layout<T> {
  /**
   * Returns the layout of the same sketch for longer keys.
   *
   * @throws IllegalArgumentException if the length is out of range
   */
  Layout<T> withMaxKeyBytes(int maxKeyBytes);
}
