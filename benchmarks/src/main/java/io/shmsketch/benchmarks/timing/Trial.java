package io.shmsketch.benchmarks.timing;

import java.io.IOException;

/** A {@link Case} that has been set up, and can be run again and again. */
public interface Trial {
  /** Runs before each {@link #run}, and is not timed. */
  default void prepare() throws IOException {}

  /** Does the timed work. Returns something that depends on it, so that it is not compiled away. */
  long run() throws IOException;

  /** Returns a note to print beside the time, such as the measured accuracy. */
  default String facts() throws Exception {
    return "";
  }

  /**
   * Returns an object that holds the structure being timed, but not the keys of a run. The heap
   * that it keeps alive counts as the structure's space, as do the case's files and direct buffers.
   */
  default Object subject() {
    return this;
  }

  /** Returns the bytes that the structure takes in another process, such as a server. */
  default long bytesElsewhere() throws IOException {
    return 0;
  }
}
