package io.shmsketch.benchmarks.timing;

import java.util.concurrent.Callable;

/**
 * One row of the benchmarks. Each is timed in a JVM of its own, so a loop over a function is
 * compiled for that function alone, in the same way for this library and for a peer.
 *
 * @param name the operation, and after a colon the peer, if it is not this library
 * @param operations how many operations one {@link Trial#run} makes
 * @param slow whether it takes so long that it is timed only once in each JVM
 */
public record Case(String name, long operations, boolean slow, Callable<Trial> setUp) {
  /** The keys of one run, unless a case says otherwise. */
  public static final int KEYS = 1 << 14;
}
