package io.shmsketch.testkit;

import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Seeded streams of keys with different skews. */
public enum KeyStream {
  UNIFORM,
  ZIPF,
  SEQUENTIAL,
  /** The Zipf stream, ordered so that the frequent keys come after all the rare ones. */
  HEAVY_LAST;

  private static final double ZIPF_EXPONENT = 1.1;

  /** Returns {@code length} keys from [0, {@code universe}). */
  public long[] keys(int length, long universe, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    return switch (this) {
      case UNIFORM -> random.longs(length, 0, universe).toArray();
      case ZIPF -> random.doubles(length).mapToLong(u -> zipf(u, universe)).toArray();
      case SEQUENTIAL -> LongStream.range(0, length).map(i -> i % universe).toArray();
      case HEAVY_LAST ->
          Arrays.stream(ZIPF.keys(length, universe, seed))
              .map(k -> -k)
              .sorted()
              .map(k -> -k)
              .toArray();
    };
  }

  /** Inverts the distribution function of the continuous power law. */
  private static long zipf(double uniform, long universe) {
    double power = 1 - ZIPF_EXPONENT;
    double rank = Math.pow(1 + uniform * (Math.pow(universe + 1.0, power) - 1), 1 / power);
    return Math.min(universe, (long) rank) - 1;
  }

  /** Returns the exact count of each key. */
  public static Map<Long, Long> counts(long[] keys) {
    return Arrays.stream(keys)
        .boxed()
        .collect(Collectors.groupingBy(k -> k, Collectors.counting()));
  }
}
