package io.shmsketch.internal.kernel.growing;

import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;

/**
 * One filter of fixed size within a growing filter. Its reads are plain, so callers make an ordered
 * read first. An instance is immutable.
 */
public interface Layer {
  /** What became of an add. */
  enum Outcome {
    /** The key is new. Of all callers, only one is told so. */
    WON,
    PRESENT,
    /** The layer does not have the key, and cannot take it. */
    NO_ROOM
  }

  boolean contains(long hash);

  Outcome add(long hash);

  /** As {@link #add}, for a caller that makes a full fence before it relies on its writes. */
  default Outcome addUnordered(long hash) {
    return add(hash);
  }

  /**
   * Starts a key's first cache miss, or returns false if the layer is too small for that to pay.
   */
  boolean prefetch(long hash);

  /** Starts a group's cache misses, given whether this is the layer that takes new keys. */
  void prefetch(KeyGroups group, boolean newest);

  /** Reads the whole layer. */
  Occupancy occupancy();

  /** Copies the layer into memory that nobody else can see yet. */
  void copyTo(Memory target, long offset);
}
