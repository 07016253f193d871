package io.shmsketch.internal.key;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyType;
import io.shmsketch.internal.text.TextEncoder;

/** XXH3-64 from hash4j, the hash of every sketch that need not match Redis or DataSketches. */
final class Xxh3Hasher extends KeyHasher {
  /** The second and third words of XXH3's standard secret, XORed. */
  private static final long SECRET = 0x1CAD_21F7_2C81_017CL ^ 0xDB97_9083_E96D_D4DEL;

  private final Hasher64 xxh3;

  private final long seededSecret;
  private final ShortXxh3 shortKeys;

  /** The longest text that {@link #shortKeys} may hash, which is 0 if text is refused. */
  private final int longestShortText;

  /** This is a field because on ARM a load is one instruction, and a 64-bit constant is four. */
  private final long multiplier;

  private Xxh3Hasher(long seed, KeyType type, int maxKeyBytes) {
    super(type, maxKeyBytes);
    this.shortKeys = new ShortXxh3(seed);
    this.longestShortText = type == KeyType.LONG ? 0 : Math.min(maxKeyBytes, ShortXxh3.MAX_LENGTH);
    this.xxh3 = Hashing.xxh3_64(seed);
    this.seededSecret = SECRET - (seed ^ Long.reverseBytes(seed & 0xFFFF_FFFFL));
    this.multiplier = 0x9FB2_1C65_1E98_DF25L;
  }

  static KeyHasher create(long seed, KeyType type, int maxKeyBytes) {
    return new Xxh3Hasher(seed, type, maxKeyBytes);
  }

  /**
   * XXH3's formula for 8 bytes, which a test compares with hash4j. Reaching hash4j's own would add
   * a tenth to a lookup, and more with a seed.
   */
  @Override
  public long hash(long key) {
    requireLongs();
    long hash = Long.rotateLeft(key, Integer.SIZE) ^ seededSecret;
    hash = (hash ^ Long.rotateLeft(hash, 49) ^ Long.rotateLeft(hash, 24)) * multiplier;
    hash = (hash ^ ((hash >>> 35) + Long.BYTES)) * multiplier;
    return hash ^ (hash >>> 28);
  }

  /** Its own copy of the loop keeps the hash inlined in a program that also uses other hashes. */
  @Override
  void hashEach(long[] keys, int from, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = hash(keys[from + i]);
    }
  }

  @Override
  long hashIfQuick(String key, byte[] bytes) {
    int length = key.length();
    return length >= ShortXxh3.MIN_LENGTH
            && length <= longestShortText
            && TextEncoder.copyLatin1(key, bytes, 0)
        ? shortKeys.hash(bytes, 0, length, true)
        : 0;
  }

  @Override
  long hashArray(byte[] bytes, int offset, int length) {
    return length >= ShortXxh3.MIN_LENGTH && length <= ShortXxh3.MAX_LENGTH
        ? shortKeys.hash(bytes, offset, length, false)
        : xxh3.hashBytesToLong(bytes, offset, length);
  }

  @Override
  <S> long hashInPlace(S source, long offset, int length, KeyAccess<S> access) {
    if (access == BufferAccess.INSTANCE) {
      return xxh3.hashBytesToLong(source, offset, length, BufferAccess.INSTANCE);
    }
    try (CallersAccess adapted = CallersAccess.borrow(access)) {
      return xxh3.hashBytesToLong(source, offset, length, adapted);
    }
  }
}
