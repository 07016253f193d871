package io.shmsketch.benchmarks.setup;

import io.shmsketch.testkit.KeyStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * A source of fresh keys for each timed run. Keys are numbered, and a key is a fixed scramble of
 * its number. So a benchmark can fill a structure with the first million keys, and later choose
 * hits and misses by number, without keeping any of them.
 */
public interface Keys {

  /** 2^64 over the golden ratio: an odd multiplier that spreads nearby numbers far apart. */
  long GOLDEN = 0x9E37_79B9_7F4A_7C15L;

  /** Overwrites the array with the next keys. */
  void fill(long[] keys) throws IOException;

  /** Returns the key with this number, which is that output of SplitMix64. */
  static long key(long number) {
    long mixed = (number + 1) * GOLDEN;
    mixed = (mixed ^ (mixed >>> 30)) * 0xBF58_476D_1CE4_E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D0_49BB_1331_11EBL;
    return mixed ^ (mixed >>> 31);
  }

  /** Returns the first {@code count} keys. */
  static LongStream first(long count) {
    return LongStream.range(0, count).map(Keys::key);
  }

  /** Picks at random among the first {@code count} keys. */
  static Keys among(long count) {
    SplittableRandom random = new SplittableRandom(count);
    return keys -> Arrays.setAll(keys, i -> key(random.nextLong(count)));
  }

  /** Goes through the first {@code count} keys, running {@code restart} before each time round. */
  static Keys inOrder(long count, IoAction restart) {
    long[] next = {count};
    return keys -> {
      if (next[0] >= count) {
        restart.run();
        next[0] = 0;
      }
      Arrays.setAll(keys, i -> key(next[0]++));
    };
  }

  /** Draws from a Zipf distribution over a million keys. */
  static Keys zipf() {
    long[] seed = {0};
    return keys -> {
      long[] ranks = KeyStream.ZIPF.keys(keys.length, 1_000_000, seed[0]++);
      Arrays.setAll(keys, i -> key(ranks[i]));
    };
  }
}
