package io.shmsketch;

/**
 * One of the values that size a {@link SketchType}. Options of the same name mean the same thing.
 *
 * @param name what the command calls it, without the dashes
 * @param label a short placeholder for its value, such as {@code N}
 * @param description a sentence for a help text
 */
public record SketchOption(String name, Kind kind, String label, String description) {
  /** The forms of a value. */
  public enum Kind {
    /** A whole number. */
    INTEGER,
    /** A real number. */
    REAL,
    /** A length of time. */
    DURATION,
    /** A whole number of events in a length of time. */
    RATE,
    /** An option that is only given or not. */
    FLAG
  }
}
