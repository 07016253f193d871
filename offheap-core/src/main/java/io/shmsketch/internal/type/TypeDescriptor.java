package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.SketchOption;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.internal.check.Checks;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * All that the rest of the project knows about a structure. The header's parser, the command's
 * options, the samples, the contract tests, the crash tests and the benchmark survey all work from
 * it. {@link SketchTypes} gives it its id, and each {@link Layout} says what depends on parameters,
 * such as whether a machine crash can tear it.
 *
 * @param decoder rebuilds a layout from a header
 * @param sizer builds a spec from the options
 * @param examples gives a spec of ordinary accuracy for a number of distinct keys
 */
public record TypeDescriptor<T extends Sketch>(
    String name,
    Class<T> handleClass,
    Decoder<T> decoder,
    List<SketchOption> options,
    Function<SketchType.Options, SketchSpec<T>> sizer,
    IntFunction<SketchSpec<T>> examples)
    implements SketchType<T> {
  /** Rebuilds a layout from a header, or throws {@link IllegalArgumentException}. */
  public interface Decoder<T extends Sketch> {
    /** Decodes the parameter words of a header that has no nested spec. */
    Layout<T> decode(long[] words);

    /** Decodes those of a header that has one. Only a {@link NestingLayout} overrides this. */
    default Layout<T> decode(long[] words, Spec<?> nested) {
      throw new IllegalArgumentException("its type has no nested spec");
    }
  }

  @Override
  public SketchSpec<T> spec(SketchType.Options values) {
    return sizer.apply(values);
  }

  public SketchSpec<T> example(int keys) {
    return examples.apply(Checks.intInRange("keys", keys, 1, Integer.MAX_VALUE));
  }

  /**
   * Returns a spec of ordinary accuracy that suits so many distinct keys, for trying a type out.
   */
  public static <T extends Sketch> SketchSpec<T> exampleOf(SketchType<T> type, int keys) {
    return ((TypeDescriptor<T>) type).example(keys);
  }

  @Override
  public String toString() {
    return name;
  }
}
