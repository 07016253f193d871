package io.shmsketch.frequency;

import io.shmsketch.KeyType;
import io.shmsketch.SketchOption;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.kernel.range.RangeShape;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;

/** The body is the levels that a {@link RangeShape} describes, sized for an error of epsilon. */
record RangeCounterLayout(RangeShape shape, double epsilon) implements Layout<RangeCounter> {
  static final int DEFAULT_FAN_OUT = 16;
  static final double DELTA = 0.01;

  /** Three wide rows give the bound in the space of five narrow ones, with fewer atomics. */
  private static final int DEPTH = 3;

  private static final SketchOption BITS =
      new SketchOption("bits", SketchOption.Kind.INTEGER, "B", "The width of the integers.");

  static final TypeDescriptor<RangeCounter> TYPE =
      new TypeDescriptor<>(
          "range-count",
          RangeCounter.class,
          words ->
              new RangeCounterLayout(
                  new RangeShape(
                      Math.toIntExact(words[0]),
                      Math.toIntExact(words[2]),
                      Grid.of(words[3], words[4])),
                  Double.longBitsToDouble(words[1])),
          List.of(BITS, CommonOptions.EPSILON),
          options ->
              RangeCounter.spec(
                  Checks.intInRange("bits", options.integer(BITS), 1, Long.SIZE),
                  options.real(CommonOptions.EPSILON)),
          keys ->
              RangeCounter.spec(
                  CommonOptions.examplePrecision(keys) + 8,
                  Math.max(CommonOptions.exampleShare(keys), 0.05),
                  4));

  RangeCounterLayout {
    Checks.fraction("epsilon", epsilon);
  }

  /**
   * A range is at most 2(fanOut - 1) nodes of each level. Take one row of every hashed level: the
   * expected overcount is nodes * total / width, and Markov's inequality bounds it. The rows are
   * independent, and a sum of minima is at most the least sum.
   */
  static RangeCounterLayout sized(int bits, double epsilon, int fanOut) {
    Checks.fraction("epsilon", epsilon);
    RangeShape shape = new RangeShape(bits, fanOut, new Grid(1, DEPTH)); // checks the arguments
    int hashed = 0;
    do {
      double perNode = epsilon / (2 * (shape.fanOut() - 1) * ++hashed);
      shape = new RangeShape(bits, fanOut, Grid.ofDepth(DEPTH, perNode, DELTA));
    } while (!shape.isExact(hashed));
    return new RangeCounterLayout(shape, epsilon);
  }

  @Override
  public TypeDescriptor<RangeCounter> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("bits", shape.bits()),
        Parameter.asked("epsilon", epsilon),
        Parameter.asked("fan-out", shape.fanOut()),
        Parameter.derived("width", shape.grid().width()),
        Parameter.derived("depth", shape.grid().depth()));
  }

  @Override
  public long bodyBytes() {
    return shape.bytes();
  }

  @Override
  public String accuracy() {
    return shape.isExact(0) ? "exact counts" : "range counts are " + Grid.accuracy(epsilon, DELTA);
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
