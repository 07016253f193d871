package io.shmsketch;

import org.agrona.concurrent.EpochClock;

/** Gives a clock to a sketch of any type that has time. */
final class Clocks {
  private Clocks() {}

  @SuppressWarnings("unchecked") // withClock keeps the type
  static <T extends Sketch> T view(T sketch, EpochClock clock) {
    try {
      return (T) sketch.getClass().getMethod("withClock", EpochClock.class).invoke(sketch, clock);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("a type that has time needs a withClock method", e);
    }
  }
}
