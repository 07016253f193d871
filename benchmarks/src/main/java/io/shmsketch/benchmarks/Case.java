package io.shmsketch.benchmarks;

import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * One thing to time. Each runs in a JVM of its own, so a loop over a function is compiled for that
 * function alone, the same way for this library and for a peer.
 *
 * @param operations how many operations one {@link Trial#run} makes
 * @param slow whether one run takes seconds
 */
record Case(String name, long operations, boolean slow, Callable<Trial> setUp) {
  /** The keys of one run, unless a case says otherwise. */
  static final int KEYS = 1 << 14;

  /** A case that is ready. */
  interface Trial {
    /** Runs before each {@link #run}, and is not timed. */
    default void prepare() throws IOException {}

    /** Returns something that depends on the work. */
    long run() throws IOException;

    /** Returns the accuracy and size, if the case has them. */
    default String facts() {
      return "";
    }
  }

  /** An action that may do I/O. */
  interface Action {
    void run() throws IOException;
  }

  static Case of(String name, Callable<Trial> setUp) {
    return new Case(name, KEYS, false, setUp);
  }

  static Case of(String name, long operations, Callable<Trial> setUp) {
    return new Case(name, operations, false, setUp);
  }

  static List<Case> all() {
    return Stream.of(
            FilterCases.all(),
            CountingCases.all(),
            OrderedCases.all(),
            InterfaceCases.all(),
            FloorCases.all())
        .flatMap(List::stream)
        .filter(one -> DataSketches.isAvailable() || !one.name.endsWith("DataSketches"))
        .filter(one -> RedisServer.isInstalled() || !one.name.endsWith("Redis"))
        .toList();
  }

  static Case named(String name) {
    return all().stream().filter(one -> one.name.equals(name)).findAny().orElseThrow();
  }
}
