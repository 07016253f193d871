package io.shmsketch.benchmarks.timing;

import java.io.IOException;

/** A {@link Case} that has been set up, and can be run again and again. */
public interface Trial {
  /** Runs before each {@link #run}, and is not timed. */
  default void prepare() throws IOException {}

  /** Does the timed work. Returns something that depends on it, so that it is not compiled away. */
  long run() throws IOException;

  /** Returns a note to print beside the time, such as the measured accuracy and size. */
  default String facts() {
    return "";
  }
}
