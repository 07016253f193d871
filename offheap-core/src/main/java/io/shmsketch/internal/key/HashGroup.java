package io.shmsketch.internal.key;

import io.shmsketch.internal.scratch.Scratch;

/**
 * The hashes of a few keys of a batch. A structure works through them in passes: it first loads
 * every word that they need, and then tests or updates those words. Their cache misses therefore
 * overlap, which is why a batch is faster than single calls.
 */
public class HashGroup extends Scratch {
  public static final int MAX_SIZE = 64;

  final long[] hashes = new long[MAX_SIZE];
  private final long[] scratch = new long[4 * MAX_SIZE];
  int size;

  /** Creates an empty group. */
  public HashGroup() {}

  /** Makes this the group of some hashes, and returns it. */
  public final HashGroup fill(long[] source, int from, int count) {
    System.arraycopy(source, from, hashes, 0, count);
    size = count;
    return this;
  }

  /** Returns the array whose first {@link #size} elements are the hashes. */
  public final long[] hashes() {
    return hashes;
  }

  public final int size() {
    return size;
  }

  /** Returns four words per key, for a structure to pass values from one pass to the next. */
  public final long[] scratch() {
    return scratch;
  }
}
