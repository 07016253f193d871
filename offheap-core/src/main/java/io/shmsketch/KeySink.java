package io.shmsketch;

/**
 * A sketch that takes bare keys, which is any but a sorted set, a rate limiter, a quantile sketch
 * or a map. A batch is faster than single adds, above all on a large sketch. It goes in order, and
 * is not atomic.
 */
public interface KeySink extends Sketch {
  /** Adds each key. */
  default void addAll(long[] keys) {
    addAll(keys, 0, keys.length);
  }

  /** Adds each key of a range. */
  void addAll(long[] keys, int offset, int length);

  /** Adds each key, of any type. */
  void addAll(KeyBatch keys);
}
