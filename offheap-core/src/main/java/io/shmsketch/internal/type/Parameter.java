package io.shmsketch.internal.type;

/**
 * A value in the header.
 *
 * @param value a {@code Long} or a {@code Double}
 * @param asked whether the user gave it; otherwise it was derived, and on opening the file's wins
 */
public record Parameter(String name, Number value, boolean asked) {
  public static Parameter asked(String name, long value) {
    return new Parameter(name, value, true);
  }

  public static Parameter asked(String name, double value) {
    return new Parameter(name, value, true);
  }

  public static Parameter derived(String name, long value) {
    return new Parameter(name, value, false);
  }

  /** Returns the stored form: the integer, or the IEEE 754 bits. */
  long word() {
    return value instanceof Double real ? Double.doubleToLongBits(real) : value.longValue();
  }
}
