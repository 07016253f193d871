package io.shmsketch.internal.type;

import io.shmsketch.Sketch;

/** The layout of a structure that holds other sketches, all of one spec, in a {@link Nest}. */
public interface NestingLayout<T extends Sketch> extends Layout<T> {
  /** Returns the spec of the sketches held, which the header stores too. */
  Spec<?> inner();

  /** Returns this layout with another inner spec of the same type. */
  NestingLayout<T> withInner(Spec<?> inner);

  @Override
  default boolean hasTime() {
    return inner().layout().hasTime();
  }

  @Override
  default boolean mergesByKey() {
    return true;
  }
}
