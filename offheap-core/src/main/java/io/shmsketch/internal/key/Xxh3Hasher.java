package io.shmsketch.internal.key;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyType;

/** XXH3-64 from hash4j, which is the hash of every sketch but a Redis-compatible one. */
final class Xxh3Hasher extends KeyHasher {
  private static final Hasher64 UNSEEDED = Hashing.xxh3_64();

  private final Hasher64 xxh3;

  /** The usual case, in one flag, so that checking the key type adds nothing to it. */
  private final boolean takesUnseededLongs;

  private Xxh3Hasher(long seed, KeyType type, int maxKeyBytes) {
    super(type, maxKeyBytes);
    this.xxh3 = Hashing.xxh3_64(seed);
    this.takesUnseededLongs = takesLongs && seed == 0;
  }

  static KeyHasher create(long seed, KeyType type, int maxKeyBytes) {
    return new Xxh3Hasher(seed, type, maxKeyBytes);
  }

  @Override
  public long hash(long key) {
    if (takesUnseededLongs) {
      // A constant needs no load and no type check, which count in so short a lookup.
      return UNSEEDED.hashLongToLong(key);
    }
    requireLongs();
    return xxh3.hashLongToLong(key);
  }

  @Override
  long hashArray(byte[] bytes, int offset, int length) {
    return xxh3.hashBytesToLong(bytes, offset, length);
  }

  @Override
  <S> long hashInPlace(S source, long offset, int length, KeyAccess<S> access) {
    return xxh3.hashBytesToLong(source, offset, length, access);
  }
}
