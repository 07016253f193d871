package io.shmsketch.internal.key;

/** The hashes that a header can name. */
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

  public KeyHasher hasher(long seed) {
    return this == XXH3_64 ? Xxh3Hasher.create(seed) : MurmurHasher.create(seed);
  }
}
