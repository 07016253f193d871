package io.shmsketch.benchmarks.setup;

import java.io.IOException;

/** An action that may do I/O. */
public interface IoAction {
  void run() throws IOException;
}
