package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import java.util.function.Function;

/**
 * A structure as the registry sees it.
 *
 * @param decoder rebuilds a layout from the header's parameter words, or throws {@link
 *     IllegalArgumentException}
 * @param sizer builds a spec from named options
 */
public record SketchType<T extends Sketch>(
    String name,
    Class<T> handleClass,
    Function<long[], Layout<T>> decoder,
    Function<Options, SketchSpec<T>> sizer) {

  /** Sizing options by the names that the command uses. Asking for a missing one throws. */
  public interface Options {
    boolean has(String name);

    /** Returns whether an option that has no value is given. */
    boolean flag(String name);

    long integer(String name);

    double real(String name);

    default long integer(String name, long fallback) {
      return has(name) ? integer(name) : fallback;
    }

    default int maxKeyBytes() {
      return Checks.maxKeyBytes(integer("max-key-bytes", Checks.DEFAULT_MAX_KEY_BYTES));
    }
  }
}
