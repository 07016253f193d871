package io.shmsketch.frequency;

import io.shmsketch.KeyType;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.SketchType;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The body is the levels, finest first. Level {@code l} counts positions shifted right by {@code l
 * * step} bits: with a counter for each if that is no larger than the grid, and otherwise in a
 * grid.
 */
record RangeCounterLayout(int bits, double epsilon, int fanOut, Grid grid)
    implements Layout<RangeCounter> {
  static final int DEFAULT_FAN_OUT = 16;
  static final double DELTA = 0.01;

  /** Three wide rows give the bound in the space of five narrow ones, with fewer atomics. */
  private static final int DEPTH = 3;

  /** The coarsest level has at most this many bits. A query adds its counters up. */
  private static final int TOP_BITS = 8;

  static final SketchType<RangeCounter> TYPE =
      new SketchType<>(
          "range-count",
          RangeCounter.class,
          words ->
              new RangeCounterLayout(
                  Math.toIntExact(words[0]),
                  Double.longBitsToDouble(words[1]),
                  Math.toIntExact(words[2]),
                  Grid.of(words[3], words[4])),
          options ->
              RangeCounter.spec(
                  Checks.intInRange("bits", options.integer("bits"), 1, Long.SIZE),
                  options.real("epsilon")));

  RangeCounterLayout {
    Checks.inRange("bits", bits, 1, Long.SIZE);
    Checks.fraction("epsilon", epsilon);
    if (fanOut < 2 || fanOut > 1 << TOP_BITS || Integer.bitCount(fanOut) != 1) {
      throw new IllegalArgumentException(
          "fan-out must be a power of two from 2 to 256, not " + fanOut);
    }
  }

  /**
   * A range is at most 2(fanOut - 1) nodes of each level. Take one row of every hashed level: the
   * expected overcount is nodes * total / width, and Markov's inequality bounds it. The rows are
   * independent, and a sum of minima is at most the least sum.
   */
  static RangeCounterLayout sized(int bits, double epsilon, int fanOut) {

    RangeCounterLayout layout = new RangeCounterLayout(bits, epsilon, fanOut, new Grid(1, DEPTH));
    for (int hashed = 1; ; hashed++) {
      double perNode = epsilon / (2 * (fanOut - 1) * hashed);
      layout = new RangeCounterLayout(bits, epsilon, fanOut, Grid.ofDepth(DEPTH, perNode, DELTA));
      if (layout.isExact(hashed)) {
        return layout;
      }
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

  boolean isExact(int level) {
    int levelBits = positionBits() - level * step();
    return level >= levels() - 1 || (levelBits < Long.SIZE - 1 && 1L << levelBits <= grid.cells());
  }

  long cells(int level) {
    return isExact(level) ? 1L << (positionBits() - level * step()) : grid.cells();
  }

  long offset(int level) {
    return Header.BYTES + IntStream.range(0, level).mapToLong(this::cells).sum() * Long.BYTES;
  }

  @Override
  public SketchType<RangeCounter> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("bits", bits),
        Parameter.asked("epsilon", epsilon),
        Parameter.asked("fan-out", fanOut),
        Parameter.derived("width", grid.width()),
        Parameter.derived("depth", grid.depth()));
  }

  @Override
  public long bodyBytes() {
    return offset(levels()) - Header.BYTES;
  }

  @Override
  public String accuracy() {
    return isExact(0) ? "exact counts" : "range counts are " + Grid.accuracy(epsilon, DELTA);
  }

  @Override
  public KeyType keyType() {
    return KeyType.LONG;
  }

  @Override
  public RangeCounter attach(Attachment attachment) {
    return new RangeCounter(attachment, this);
  }
}
