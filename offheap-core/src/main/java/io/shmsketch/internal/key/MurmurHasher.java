package io.shmsketch.internal.key;

import io.shmsketch.KeyAccess;
import io.shmsketch.KeyType;

/**
 * Austin Appleby's MurmurHash64A, which hash4j lacks, with the bits of the result reversed. Redis
 * reads a hash from its low end, and every structure here from the high end.
 */
final class MurmurHasher extends KeyHasher {
  private static final long MULTIPLIER = 0xc6a4a7935bd1e995L;
  private static final int SHIFT = 47;

  private final long seed;

  private MurmurHasher(long seed, KeyType type, int maxKeyBytes) {
    super(type, maxKeyBytes);
    this.seed = seed;
  }

  // Returning the supertype keeps this class unloaded, and hashing monomorphic, until it is used.
  static KeyHasher create(long seed, KeyType type, int maxKeyBytes) {
    return new MurmurHasher(seed, type, maxKeyBytes);
  }

  @Override
  public long hash(long key) {
    requireLongs();
    return finish(absorb(start(Long.BYTES), key));
  }

  @Override
  long hashArray(byte[] bytes, int offset, int length) {
    return hashInPlace(bytes, offset, length, BufferAccess.INSTANCE);
  }

  @Override
  <S> long hashInPlace(S source, long offset, int length, KeyAccess<S> access) {
    long state = start(length);
    int whole = length & -Long.BYTES;
    for (int i = 0; i < whole; i += Long.BYTES) {
      state = absorb(state, access.getLong(source, offset + i));
    }
    for (int i = whole; i < length; i++) {
      state ^= (access.getByte(source, offset + i) & 0xFFL) << (Byte.SIZE * (i - whole));
    }
    return finish(whole < length ? state * MULTIPLIER : state);
  }

  private long start(int length) {
    return seed ^ (length * MULTIPLIER);
  }

  private static long absorb(long state, long word) {
    return (state ^ (fold(word * MULTIPLIER) * MULTIPLIER)) * MULTIPLIER;
  }

  private static long finish(long state) {
    return Long.reverse(fold(fold(state) * MULTIPLIER));
  }

  private static long fold(long value) {
    return value ^ (value >>> SHIFT);
  }
}
