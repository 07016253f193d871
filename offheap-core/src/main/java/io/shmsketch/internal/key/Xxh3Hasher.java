package io.shmsketch.internal.key;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.KeyAccess;

/** XXH3-64. */
final class Xxh3Hasher extends KeyHasher {
  private static final Hasher64 UNSEEDED = Hashing.xxh3_64();

  private final Hasher64 xxh3;
  private final boolean unseeded;

  private Xxh3Hasher(long seed) {
    this.xxh3 = Hashing.xxh3_64(seed);
    this.unseeded = seed == 0;
  }

  static KeyHasher create(long seed) {
    return new Xxh3Hasher(seed);
  }

  @Override
  public long hash(long key) {
    // A constant needs no load and no type check, which count in so short a lookup.
    return unseeded ? UNSEEDED.hashLongToLong(key) : xxh3.hashLongToLong(key);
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
