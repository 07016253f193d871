package io.shmsketch.internal.key;

import io.shmsketch.internal.text.TextEncoder;

/**
 * XXH3's formula for 17 to 64 bytes, the length of most text keys, which a test compares with
 * hash4j. It sees from the words that it reads whether they are ASCII. A pass of its own for that,
 * and the call to hash4j, would add a tenth to a lookup.
 */
final class ShortAscii {
  static final int MIN_LENGTH = 17;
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

  ShortAscii(long seed) {
    secret0 = 0xBE4B_A423_396C_FEB8L + seed;
    secret1 = 0x1CAD_21F7_2C81_017CL - seed;
    secret2 = 0xDB97_9083_E96D_D4DEL + seed;
    secret3 = 0x1F67_B3B7_A4A4_4072L - seed;
    secret4 = 0x78E5_C0CC_4EE6_79CBL + seed;
    secret5 = 0x2172_FFCC_7DD0_5A82L - seed;
    secret6 = 0x8E24_43F7_7446_08B8L + seed;
    secret7 = 0x4C26_3A81_E690_35E0L - seed;
  }

  /** Returns the hash of the start of an array, or 0 if a byte is not ASCII. */
  long hash(byte[] bytes, int length) {
    long a = TextEncoder.wordAt(bytes, 0);
    long b = TextEncoder.wordAt(bytes, 8);
    long c = TextEncoder.wordAt(bytes, length - 16);
    long d = TextEncoder.wordAt(bytes, length - 8);
    long bits = a | b | c | d;
    long hash =
        length * 0x9E37_79B1_85EB_CA87L
            + fold(a ^ secret0, b ^ secret1)
            + fold(c ^ secret2, d ^ secret3);
    if (length > 32) {
      a = TextEncoder.wordAt(bytes, 16);
      b = TextEncoder.wordAt(bytes, 24);
      c = TextEncoder.wordAt(bytes, length - 32);
      d = TextEncoder.wordAt(bytes, length - 24);
      bits |= a | b | c | d;
      hash += fold(a ^ secret4, b ^ secret5) + fold(c ^ secret6, d ^ secret7);
    }
    hash = (hash ^ (hash >>> 37)) * 0x1656_6791_9E37_79F9L;
    return TextEncoder.isAscii(bits) ? hash ^ (hash >>> 32) : 0;
  }

  /** Returns the XOR of the two halves of an unsigned product. */
  private static long fold(long a, long b) {
    return (a * b) ^ (Math.multiplyHigh(a, b) + ((a >> 63) & b) + ((b >> 63) & a));
  }
}
