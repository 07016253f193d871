package io.shmsketch.internal.kernel.bloom;

/** Tells which cells of a blocked filter are in use, whatever a cell is made of. */
@FunctionalInterface
interface OccupiedCells {
  /**
   * Returns one bit for each occupied cell of a word, given the word's number.
   *
   * @param epoch the time at which to read a filter with a window; other filters ignore it
   * @param slots the generations of a window to read as one, a bit each; other filters ignore it
   */
  long occupied(long word, long epoch, long slots);
}
