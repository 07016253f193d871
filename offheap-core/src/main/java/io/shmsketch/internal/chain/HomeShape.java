package io.shmsketch.internal.chain;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;

/**
 * Where everything is in a growing table of single words. Its {@link HomeBuckets} come first, and
 * are sized so that about 97 in 100 keys find room in them at the capacity. The chains for the
 * others follow.
 *
 * @param capacity how many keys of a typical length fit before the table first grows
 */
public record HomeShape(long capacity, int maxKeyBytes) {
  /** A bucket has this many slots, after the space of one more for its tags and claims. */
  static final int SLOTS = 7;

  static final long BUCKETS_OFFSET = GrowingShape.RESERVED_OFFSET;

  /** The chains start with nearly twice the room that they need on average, and a little more. */
  private static final int KEYS_PER_CHAINED_KEY = 16;

  private static final int SPARE_CHAINED_KEYS = 64;

  public HomeShape {
    Checks.inRange("capacity", capacity, 1, Long.MAX_VALUE);
    Checks.inRange("max-key-bytes", maxKeyBytes, 1, GrowingShape.MAX_KEY_BYTES);
    if (capacity > SketchSpec.MAX_SIZE_IN_BYTES / (2 * Long.BYTES)) {
      throw Checks.tooLarge();
    }
  }

  /** Returns the size of the root without its header. A body of zeros is an empty table. */
  public long bodyBytes() {
    return chains().bodyBytes();
  }

  /** Returns a bucket for each four and a half keys. */
  long buckets() {
    return (2 * capacity + 8) / 9;
  }

  /** A slot holds a value and a typical key. */
  int slotBytes() {
    return Long.BYTES + (int) Chains.padded(Math.min(maxKeyBytes, GrowingShape.TYPICAL_KEY_BYTES));
  }

  int bucketBytes() {
    return (SLOTS + 1) * slotBytes();
  }

  GrowingShape chains() {
    long keys = capacity / KEYS_PER_CHAINED_KEY + SPARE_CHAINED_KEYS;
    return new GrowingShape(keys, maxKeyBytes, Long.BYTES, buckets() * bucketBytes());
  }
}
