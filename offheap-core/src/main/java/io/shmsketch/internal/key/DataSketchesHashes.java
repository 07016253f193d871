package io.shmsketch.internal.key;

/**
 * What Apache DataSketches makes of the two 64-bit halves of a key's MurmurHash3. These formulas
 * are part of the file format.
 */
public final class DataSketchesHashes {
  /** The seed of its HyperLogLog, and the default one of its Theta sketch. */
  public static final long DEFAULT_SEED = 9001;

  /** Stands for the empty key, which DataSketches does not count. */
  public static final long OF_EMPTY_KEY = 0;

  /** The bits that pick a register at the highest precision. */
  private static final int INDEX_BITS = 18;

  private DataSketchesHashes() {}

  /** Returns the 16 bits by which the bytes of a Theta sketch name its seed. */
  public static int ofSeed(long seed) {
    return (int) Murmur3Hasher.firstHalf(seed) & 0xFFFF;
  }

  static long forTheta(long firstHalf) {
    return firstHalf >>> 1;
  }

  /**
   * DataSketches picks a register by the low bits of the first half, and takes the rank from the
   * leading zeros of the second. This joins them into one hash that is read from its high end.
   */
  static long forHyperLogLog(long firstHalf, long secondHalf) {
    return (Long.reverse(firstHalf) & (-1L << -INDEX_BITS)) | (secondHalf >>> INDEX_BITS);
  }

  /** Drops the index bits that a precision does not use, so that they play no part in the rank. */
  public static long atPrecision(long hash, int precision) {
    return (hash & (-1L << -precision)) | (hash << INDEX_BITS >>> precision);
  }
}
