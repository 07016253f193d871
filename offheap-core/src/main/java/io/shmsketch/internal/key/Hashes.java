package io.shmsketch.internal.key;

/** Derives positions from a key's hash. These formulas are part of the file format. */
public final class Hashes {
  /** 2^64 divided by the golden ratio. */
  public static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private static final long MIXER = 0xD6E8FEB86659FD93L;

  private Hashes() {}

  /** Maps the high bits of a hash evenly onto [0, bound), for a bound below 2^62. */
  public static long reduce(long hash, long bound) {
    return Math.multiplyHigh(hash >>> 1, bound << 1);
  }

  /** Returns a further hash of the same key, independent in practice for each {@code index}. */
  public static long derive(long hash, int index) {
    long mixed = hash + index * GOLDEN;
    mixed = (mixed ^ (mixed >>> 32)) * MIXER;
    return (mixed ^ (mixed >>> 32)) * MIXER;
  }
}
