package io.shmsketch.benchmarks.setup;

/**
 * The two sizes at which structures are timed. A small one shows the cost of the instructions, and
 * a large one the cost of the cache misses.
 */
public enum Size {
  IN_CACHE("in cache", 1 << 18),
  OUT_OF_CACHE("out of cache", 1 << 26);

  private final String label;
  private final int keys;

  Size(String label, int keys) {
    this.label = label;
    this.keys = keys;
  }

  /** Returns how many distinct keys a structure of this size is given. */
  public int keys() {
    return keys;
  }

  /** Returns the name of an operation's row at this size, such as "Bloom add, in cache". */
  public String row(String operation) {
    return operation + ", " + label;
  }
}
