package io.shmsketch.cli.usage;

import io.shmsketch.cli.output.Streams;
import java.io.IOException;

/**
 * A subcommand as its caller sees it. This is an interface for the sake of start-up: to verify a
 * method that returns a class, the JVM loads every subclass that the method might return.
 */
public interface Command {
  Usage usage();

  /** Does the work, once the arguments of {@link #usage} have their values. */
  void call(Streams streams) throws IOException;
}
