package io.shmsketch.membership;

import io.shmsketch.Sketch;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import java.util.List;

/**
 * What the layouts of the plain and the counting Bloom filter share. The body is the blocks, in
 * order.
 */
interface BlockBody<T extends Sketch> extends Layout<T> {
  long capacity();

  double fpp();

  BlockShape shape();

  @Override
  default List<Parameter> parameters() {
    return parameters(capacity(), fpp(), shape());
  }

  /** Returns the values that the header of a blocked filter stores. */
  static List<Parameter> parameters(long capacity, double fpp, BlockShape shape) {
    return List.of(
        Parameter.asked("capacity", capacity),
        Parameter.asked("fpp", fpp),
        Parameter.derived("words-per-block", shape.words()),
        Parameter.derived("partitions", shape.partitions()),
        Parameter.derived("blocks-per-partition", shape.blocksPerPartition()));
  }

  @Override
  default long bodyBytes() {
    return shape().bytes();
  }

  @Override
  default String accuracy() {
    return BlockSizing.accuracy(capacity(), fpp());
  }
}
