package io.shmsketch.benchmarks.timing;

import io.shmsketch.SketchSpec;

/**
 * One structure at one size, for the survey of all its methods.
 *
 * @param held how many keys it starts with, which must leave room for as many more
 */
public record Specimen(SketchSpec<?> spec, int held) {
  /** The capacity of a small specimen. */
  public static final int SMALL = 1 << 15;

  /** The longest key that the survey gives to a small specimen. A large one gets only longs. */
  public static final int MAX_KEY_BYTES = 128;

  /** A structure at a size that fits the cache, and at about 100 to 300 MB. */
  public record Pair(Specimen small, Specimen large) {}
}
