package io.shmsketch.internal.kernel.range;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.countmin.Grid;
import java.util.stream.IntStream;

/**
 * The levels of a range counter, which are stored finest first. A value's position is its distance
 * above the least value, and level {@code l} counts positions shifted right by {@code l * step}
 * bits. Such a shifted position is called a node. A level is exact, with a counter for each node,
 * if that is no larger than the grid. Otherwise it is a Count-Min of that grid.
 */
public record RangeShape(int bits, int fanOut, Grid grid) {
  /** The coarsest level has at most this many bits. A query adds its counters up. */
  private static final int TOP_BITS = 8;

  public RangeShape {
    Checks.inRange("bits", bits, 1, Long.SIZE);
    if (fanOut < 2 || fanOut > 1 << TOP_BITS || Integer.bitCount(fanOut) != 1) {
      throw new IllegalArgumentException(
          "fan-out must be a power of two from 2 to 256, not " + fanOut);
    }
  }

  /** Returns the bits of a position: those of a magnitude, and one for the sign. */
  int positionBits() {
    return Math.min(bits + 1, Long.SIZE);
  }

  long minValue() {
    return -1L << (positionBits() - 1);
  }

  int step() {
    return Integer.numberOfTrailingZeros(fanOut);
  }

  int levels() {
    return 1 + (Math.max(0, positionBits() - TOP_BITS) + step() - 1) / step();
  }

  public boolean isExact(int level) {
    int levelBits = positionBits() - level * step();
    return level >= levels() - 1 || (levelBits < Long.SIZE - 1 && 1L << levelBits <= grid.cells());
  }

  long cells(int level) {
    return isExact(level) ? 1L << (positionBits() - level * step()) : grid.cells();
  }

  /** Returns where a level starts, from the start of the first. */
  long offset(int level) {
    return IntStream.range(0, level).mapToLong(this::cells).sum() * Long.BYTES;
  }

  public long bytes() {
    return offset(levels());
  }
}
