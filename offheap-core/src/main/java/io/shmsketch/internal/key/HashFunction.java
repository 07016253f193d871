package io.shmsketch.internal.key;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;

/**
 * The hash functions that a sketch can use. A file records the id of its own, so ids never change.
 */
public enum HashFunction {
  XXH3_64(1, 0),
  /** MurmurHash64A with the seed that Redis uses for its HyperLogLog. */
  REDIS_MURMUR(2, 0xadc83b19L);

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
  }

  /** Returns a hasher that takes every form of key. */
  public KeyHasher hasher(long seed) {
    return hasher(seed, KeyType.UNDECLARED, Sketch.MAX_KEY_BYTES);
  }

  /** Returns a hasher that refuses keys of another type, and longer ones. */
  public KeyHasher hasher(long seed, KeyType type, int maxKeyBytes) {
    return this == XXH3_64
        ? Xxh3Hasher.create(seed, type, maxKeyBytes)
        : MurmurHasher.create(seed, type, maxKeyBytes);
  }
}
