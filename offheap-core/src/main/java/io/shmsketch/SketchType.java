package io.shmsketch;

import io.shmsketch.internal.type.Provider;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Describes one structure, for programs that work with any of them by name, as the command does.
 * What a structure can do shows in the interfaces of its {@link #handleClass}, such as {@link
 * KeySink} and {@link Mergeable}. Do not implement this interface.
 *
 * @param <T> the structure
 */
public interface SketchType<T extends Sketch> {
  /** The values of a type's options. Asking for one that was not given throws. */
  interface Options {
    /** Returns whether an option is given. For a flag, that is its value. */
    boolean has(SketchOption option);

    /** Returns a whole number, or the number of events of a rate. */
    long integer(SketchOption option);

    /** Returns a real number. */
    double real(SketchOption option);

    /** Returns a length of time, or the period of a rate. */
    Duration duration(SketchOption option);

    /** Returns a whole number, or {@code fallback} if it is not given. */
    default long integer(SketchOption option, long fallback) {
      return has(option) ? integer(option) : fallback;
    }
  }

  /** Returns every type. This loads all their classes. */
  static List<SketchType<?>> all() {
    return Provider.types();
  }

  /** Returns the type of a name, such as {@code bloom}. */
  static Optional<SketchType<?>> named(String name) {
    return Provider.type(name);
  }

  /** Returns the name, which is also a spec's {@link SketchSpec#typeName}. */
  String name();

  /** Returns the class of this type's handles. */
  Class<T> handleClass();

  /** Returns the options that {@link #spec} may ask for. */
  List<SketchOption> options();

  /**
   * Returns the spec that some options describe.
   *
   * @throws IllegalArgumentException if a value is out of range
   */
  SketchSpec<T> spec(Options options);
}
