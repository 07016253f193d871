package io.shmsketch.internal;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.KeyAccess;

/** XXH3-64. */
final class Xxh3Hasher extends KeyHasher {
  private final Hasher64 xxh3;

  private Xxh3Hasher(long seed) {
    this.xxh3 = Hashing.xxh3_64(seed);
  }

  static KeyHasher create(long seed) {
    return new Xxh3Hasher(seed);
  }

  @Override
  public long hash(long key) {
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
