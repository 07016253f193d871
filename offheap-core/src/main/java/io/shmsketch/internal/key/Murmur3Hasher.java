package io.shmsketch.internal.key;

import io.shmsketch.KeyAccess;
import io.shmsketch.KeyType;

/**
 * Austin Appleby's 128-bit MurmurHash3 for x64, cut down to the 64 bits that a DataSketches Theta
 * sketch or HyperLogLog uses. hash4j has this hash too, but it takes only a 32-bit seed, and
 * allocates to return the second half.
 */
final class Murmur3Hasher extends KeyHasher {
  private static final int BLOCK_BYTES = 2 * Long.BYTES;

  private final long seed;
  private final boolean forTheta;

  // These are fields because on ARM a load is one instruction, and a 64-bit constant is four.
  private final long c1;
  private final long c2;
  private final long firstMixer;
  private final long secondMixer;

  private Murmur3Hasher(long seed, boolean forTheta, KeyType type, int maxKeyBytes) {
    super(type, maxKeyBytes);
    this.seed = seed;
    this.forTheta = forTheta;
    this.c1 = 0x87c37b91114253d5L;
    this.c2 = 0x4cf5ad432745937fL;
    this.firstMixer = 0xff51afd7ed558ccdL;
    this.secondMixer = 0xc4ceb9fe1a85ec53L;
  }

  // Returning the supertype keeps this class unloaded, and hashing monomorphic, until it is used.
  static KeyHasher create(long seed, boolean forTheta, KeyType type, int maxKeyBytes) {
    return new Murmur3Hasher(seed, forTheta, type, maxKeyBytes);
  }

  /** Returns the first half of the hash of a {@code long}, with the seed 0. */
  static long firstHalf(long key) {
    Murmur3Hasher any = new Murmur3Hasher(0, true, KeyType.LONG, Long.BYTES);
    long first = any.scrambleFirst(key) ^ Long.BYTES;
    return any.avalanche(first + Long.BYTES) + any.avalanche(first + 2 * Long.BYTES);
  }

  @Override
  public long hash(long key) {
    requireLongs();
    return finish(seed ^ scrambleFirst(key), seed, Long.BYTES);
  }

  /** Its own copy of the loop keeps the hash inlined in a program that also uses other hashes. */
  @Override
  void hashEach(long[] keys, int from, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = hash(keys[from + i]);
    }
  }

  @Override
  long hashArray(byte[] bytes, int offset, int length) {
    return hashInPlace(bytes, offset, length, BufferAccess.INSTANCE);
  }

  @Override
  <S> long hashInPlace(S source, long offset, int length, KeyAccess<S> access) {
    if (length == 0) {
      return DataSketchesHashes.OF_EMPTY_KEY;
    }
    long first = seed;
    long second = seed;
    long at = offset;
    for (int blocks = length / BLOCK_BYTES; blocks != 0; blocks--, at += BLOCK_BYTES) {
      first ^= scrambleFirst(access.getLong(source, at));
      first = (Long.rotateLeft(first, 27) + second) * 5 + 0x52dce729;
      second ^= scrambleSecond(access.getLong(source, at + Long.BYTES));
      second = (Long.rotateLeft(second, 31) + first) * 5 + 0x38495ab5;
    }
    long tail = lastBytes(source, offset, length, access);
    if (length % BLOCK_BYTES < Long.BYTES) {
      first ^= scrambleFirst(tail);
    } else {
      first ^= scrambleFirst(access.getLong(source, at));
      second ^= scrambleSecond(tail);
    }
    return finish(first, second, length);
  }

  /** Returns the up to 7 bytes that follow a key's last whole word. */
  private static <S> long lastBytes(S source, long offset, int length, KeyAccess<S> access) {
    if (length >= Long.BYTES) { // Two shifts, because one by all 64 bits would do nothing.
      long lastWord = access.getLong(source, offset + length - Long.BYTES);
      return lastWord >>> Byte.SIZE >>> (Byte.SIZE * (~length & 7));
    }
    long word = 0;
    for (int i = length - 1; i >= 0; i--) {
      word = word << Byte.SIZE | (access.getByte(source, offset + i) & 0xFFL);
    }
    return word;
  }

  private long finish(long first, long second, int length) {
    long sum = (first ^ length) + (second ^ length);
    long mixed = avalanche(sum + (second ^ length));
    long firstHalf = avalanche(sum) + mixed;
    return forTheta
        ? DataSketchesHashes.forTheta(firstHalf)
        : DataSketchesHashes.forHyperLogLog(firstHalf, firstHalf + mixed);
  }

  private long scrambleFirst(long word) {
    return Long.rotateLeft(word * c1, 31) * c2;
  }

  private long scrambleSecond(long word) {
    return Long.rotateLeft(word * c2, 33) * c1;
  }

  private long avalanche(long value) {
    long mixed = (value ^ (value >>> 33)) * firstMixer;
    mixed = (mixed ^ (mixed >>> 33)) * secondMixer;
    return mixed ^ (mixed >>> 33);
  }
}
