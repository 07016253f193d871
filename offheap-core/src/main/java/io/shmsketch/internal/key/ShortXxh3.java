package io.shmsketch.internal.key;

import io.shmsketch.internal.text.TextEncoder;

/**
 * XXH3's formulas for 9 to 64 bytes, the length of most keys, which a test compares with hash4j.
 * They can also tell from the words that they read whether those are ASCII. A pass of its own for
 * that, and the call to hash4j, would add a tenth to a lookup.
 */
final class ShortXxh3 {
  static final int MIN_LENGTH = 9;
  static final int MAX_LENGTH = 64;

  // The first eight words of XXH3's standard secret, with the seed added or subtracted.
  private final long secret0;
  private final long secret1;
  private final long secret2;
  private final long secret3;
  private final long secret4;
  private final long secret5;
  private final long secret6;
  private final long secret7;

  // Up to 16 bytes use these two, which are made from four of those words.
  private final long firstSecret;
  private final long lastSecret;

  ShortXxh3(long seed) {
    secret0 = 0xBE4B_A423_396C_FEB8L + seed;
    secret1 = 0x1CAD_21F7_2C81_017CL - seed;
    secret2 = 0xDB97_9083_E96D_D4DEL + seed;
    secret3 = 0x1F67_B3B7_A4A4_4072L - seed;
    secret4 = 0x78E5_C0CC_4EE6_79CBL + seed;
    secret5 = 0x2172_FFCC_7DD0_5A82L - seed;
    secret6 = 0x8E24_43F7_7446_08B8L + seed;
    secret7 = 0x4C26_3A81_E690_35E0L - seed;
    firstSecret = ((secret3 + seed) ^ (secret4 - seed)) + seed;
    lastSecret = ((secret5 + seed) ^ (secret6 - seed)) - seed;
  }

  /** Returns the hash of a range of an array, or 0 if that must be ASCII and is not. */
  long hash(byte[] bytes, int start, int length, boolean mustBeAscii) {
    int end = start + length;
    long first = TextEncoder.wordAt(bytes, start);
    long last = TextEncoder.wordAt(bytes, end - 8);
    long bits = first | last;
    long hash;
    if (length <= 16) {
      first ^= firstSecret;
      last ^= lastSecret;
      hash = length + Long.reverseBytes(first) + last + fold(first, last);
    } else {
      long b = TextEncoder.wordAt(bytes, start + 8);
      long c = TextEncoder.wordAt(bytes, end - 16);
      bits |= b | c;
      hash =
          length * 0x9E37_79B1_85EB_CA87L
              + fold(first ^ secret0, b ^ secret1)
              + fold(c ^ secret2, last ^ secret3);
      if (length > 32) {
        long a = TextEncoder.wordAt(bytes, start + 16);
        b = TextEncoder.wordAt(bytes, start + 24);
        c = TextEncoder.wordAt(bytes, end - 32);
        long d = TextEncoder.wordAt(bytes, end - 24);
        bits |= a | b | c | d;
        hash += fold(a ^ secret4, b ^ secret5) + fold(c ^ secret6, d ^ secret7);
      }
    }
    hash = (hash ^ (hash >>> 37)) * 0x1656_6791_9E37_79F9L;
    return mustBeAscii && !TextEncoder.isAscii(bits) ? 0 : hash ^ (hash >>> 32);
  }

  /** Returns the XOR of the two halves of an unsigned product. */
  private static long fold(long a, long b) {
    return (a * b) ^ (Math.multiplyHigh(a, b) + ((a >> 63) & b) + ((b >> 63) & a));
  }
}
