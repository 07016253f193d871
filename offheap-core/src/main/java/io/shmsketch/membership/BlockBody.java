package io.shmsketch.membership;

import io.shmsketch.Sketch;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import java.util.List;

/** The layout of a filter whose body is a shape's blocks, in order. */
interface BlockBody<T extends Sketch> extends Layout<T> {
  long capacity();

  double fpp();

  BlockShape shape();

  @Override
  default List<Parameter> parameters() {
    return shape().parameters(capacity(), fpp());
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
