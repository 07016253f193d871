package io.shmsketch.internal.key;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;

/**
 * The hash functions that a sketch can use. A file records the id of its own, so ids never change.
 */
public enum HashFunction {
  XXH3_64(1, 0),
  /** MurmurHash64A with the seed that Redis uses for its HyperLogLog. */
  REDIS_MURMUR(2, 0xadc83b19L),
  /** MurmurHash3 as the Theta sketch of Apache DataSketches uses it. */
  DATASKETCHES_THETA(3, DataSketchesHashes.DEFAULT_SEED),
  /** MurmurHash3 as the HyperLogLog of Apache DataSketches uses it. */
  DATASKETCHES_HLL(4, DataSketchesHashes.DEFAULT_SEED);

  private final int id;
  private final long defaultSeed;

  HashFunction(int id, long defaultSeed) {
    this.id = id;
    this.defaultSeed = defaultSeed;
  }

  public int id() {
    return id;
  }

  public long defaultSeed() {
    return defaultSeed;
  }

  public void checkSeed(long seed) {
    if (this == REDIS_MURMUR && seed != defaultSeed) {
      throw new IllegalArgumentException("a Redis-compatible sketch cannot have another seed");
    }
    if (this == DATASKETCHES_HLL && seed != defaultSeed) {
      throw new IllegalArgumentException(
          "a DataSketches-compatible HyperLogLog cannot have another seed");
    }
    if (this == DATASKETCHES_THETA && DataSketchesHashes.ofSeed(seed) == 0) {
      throw new IllegalArgumentException(
          "DataSketches does not allow the seed " + seed + ", whose hash is 0; choose another");
    }
  }

  /** Returns a hasher that takes every form of key. */
  public KeyHasher hasher(long seed) {
    return hasher(seed, KeyType.UNDECLARED, Sketch.MAX_KEY_BYTES);
  }

  /** Returns a hasher that refuses keys of another type, and longer ones. */
  public KeyHasher hasher(long seed, KeyType type, int maxKeyBytes) {
    if (this == XXH3_64) {
      return Xxh3Hasher.create(seed, type, maxKeyBytes);
    }
    return this == REDIS_MURMUR
        ? MurmurHasher.create(seed, type, maxKeyBytes)
        : Murmur3Hasher.create(seed, this == DATASKETCHES_THETA, type, maxKeyBytes);
  }
}
