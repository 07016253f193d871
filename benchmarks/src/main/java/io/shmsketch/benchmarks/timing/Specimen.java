package io.shmsketch.benchmarks.timing;

import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.internal.type.TypeDescriptor;

/**
 * One structure at one size, for the survey of all its methods.
 *
 * @param held how many keys it starts with, which must leave room for as many more
 */
public record Specimen(SketchSpec<?> spec, int held) {
  /** The capacity of a small specimen. */
  public static final int SMALL = 1 << 15;

  /** The capacity of a large specimen that no suite has chosen. */
  public static final int LARGE = 1 << 22;

  /** The longest key that the survey gives to a small specimen. A large one gets only longs. */
  public static final int MAX_KEY_BYTES = 128;

  /** Returns a type's own example, half full. */
  public static Specimen of(SketchType<?> type, int capacity) {
    return new Specimen(TypeDescriptor.exampleOf(type, capacity), capacity / 2);
  }

  /** A structure at a size that fits the cache, and at about 100 to 300 MB. */
  public record Pair(Specimen small, Specimen large) {}
}
