package io.shmsketch.internal.check;

/** Validation of parameters, with messages that name the parameter. */
public final class Checks {
  /** The longest key of a structure that keeps keys, unless its spec says otherwise. */
  public static final int DEFAULT_MAX_KEY_BYTES = 64;

  private Checks() {}

  /** Returns {@code value} if it is from {@code min} to {@code max} inclusive. */
  public static long inRange(String name, long value, long min, long max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          name + " must be from " + min + " to " + max + ", not " + value);
    }
    return value;
  }

  /** As {@link #inRange}, for a value that then fits an {@code int}. */
  public static int intInRange(String name, long value, int min, int max) {
    return (int) inRange(name, value, min, max);
  }

  /** Returns {@code value} if it is strictly between 0 and 1. */
  public static double fraction(String name, double value) {
    if (!(value > 0 && value < 1)) {
      throw new IllegalArgumentException(name + " must be above 0 and below 1, not " + value);
    }
    return value;
  }

  /** Returns {@code limit} if a structure that keeps keys may have it as its longest. */
  public static int maxKeyBytes(long limit) {
    return intInRange("max-key-bytes", limit, 1, 1024);
  }

  /** Returns {@code weight} if it is not negative. */
  public static long weight(long weight) {
    if (weight < 0) {
      throw new IllegalArgumentException("a weight must not be negative: " + weight);
    }
    return weight;
  }

  /** Returns {@code length} if a key may have that many bytes. */
  public static int keyLength(long length, int limit) {
    if (length < 0 || length > limit) {
      throw badKeyLength(length, limit);
    }
    return (int) length;
  }

  /** Checks that an array that goes with a batch has an element for every index below end. */
  public static void covers(String name, int length, int end) {
    if (length < end) {
      throw new IllegalArgumentException(
          name + " has " + length + " elements, but the keys need " + end);
    }
  }

  /** Returns the error for parameters that ask for more space than any sketch may have. */
  public static IllegalArgumentException tooLarge() {
    return new IllegalArgumentException(
        "the sketch would be larger than the limit of 1 TiB; ask for fewer keys or less accuracy");
  }

  private static RuntimeException badKeyLength(long length, int limit) {
    return length < 0
        ? new IndexOutOfBoundsException("negative key length: " + length)
        : new IllegalArgumentException("the key is longer than the limit of " + limit + " bytes");
  }
}
