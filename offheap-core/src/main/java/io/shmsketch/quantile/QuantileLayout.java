package io.shmsketch.quantile;

import static io.shmsketch.SketchOption.Kind.FLAG;
import static io.shmsketch.SketchOption.Kind.REAL;

import io.shmsketch.SketchOption;
import io.shmsketch.SketchType;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.quantile.BucketCounts;
import io.shmsketch.internal.kernel.quantile.BucketScale;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;

/**
 * The size of a quantile sketch. Its body is a counter for each bucket of its scale, and from
 * version 2 on a last one for the values under its range.
 */
record QuantileLayout(double error, ValueRange range, int version)
    implements Layout<QuantileSketch> {
  private static final int NEWEST = 2;
  private static final double DEFAULT_ERROR = 0.01;
  private static final double MIN_ERROR = 1e-6;

  private static final SketchOption ERROR =
      new SketchOption("error", REAL, "E", "The relative error of a quantile (0.01).");
  private static final SketchOption SMALLEST =
      new SketchOption(
          "smallest", REAL, "X", "The smallest magnitude; less counts as zero (1e-9).");
  private static final SketchOption LARGEST =
      new SketchOption("largest", REAL, "X", "The largest magnitude (1e19).");
  private static final SketchOption NO_NEGATIVES =
      new SketchOption("no-negatives", FLAG, "", "Refuses negative values, and halves the size.");

  static final List<SketchOption> OPTIONS = List.of(ERROR, SMALLEST, LARGEST, NO_NEGATIVES);

  static final TypeDescriptor<QuantileSketch> TYPE =
      new TypeDescriptor<>(
          "quantiles",
          QuantileSketch.class,
          words -> decode(words, 0),
          OPTIONS,
          options -> QuantileSketch.spec(error(options), range(options)),
          keys -> QuantileSketch.spec(exampleError(keys)));

  QuantileLayout {
    if (Checks.fraction("error", error) < MIN_ERROR) {
      throw new IllegalArgumentException("error must be at least 1e-6, not " + error);
    }
  }

  QuantileLayout(double error, ValueRange range) {
    this(error, range, NEWEST);
  }

  /** Reads the {@link #parameters} from a header's words, from index {@code first}. */
  static QuantileLayout decode(long[] words, int first) {
    return new QuantileLayout(
        Double.longBitsToDouble(words[first]),
        new ValueRange(
            Double.longBitsToDouble(words[first + 1]),
            Double.longBitsToDouble(words[first + 2]),
            Checks.inRange("negatives", words[first + 3], 0, 1) == 1),
        words[first + 4] == 0 ? 1 : NEWEST);
  }

  static double error(SketchType.Options options) {
    return options.has(ERROR) ? options.real(ERROR) : DEFAULT_ERROR;
  }

  static ValueRange range(SketchType.Options options) {
    return new ValueRange(
        options.has(SMALLEST) ? options.real(SMALLEST) : ValueRange.DEFAULT.smallest(),
        options.has(LARGEST) ? options.real(LARGEST) : ValueRange.DEFAULT.largest(),
        !options.has(NO_NEGATIVES));
  }

  /** The size does not depend on the number of values, so a trial with few gets a coarse sketch. */
  static double exampleError(int values) {
    return values < 100 ? 0.5 : DEFAULT_ERROR;
  }

  BucketScale scale() {
    return BucketScale.of(error, range.smallest(), range.largest(), range.negatives());
  }

  int counters() {
    return scale().buckets() + (version == 1 ? 0 : 1);
  }

  @Override
  public QuantileLayout upgraded() {
    return new QuantileLayout(error, range);
  }

  @Override
  public TypeDescriptor<QuantileSketch> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    List<Parameter> all =
        List.of(
            Parameter.asked("error", error),
            Parameter.asked("smallest", range.smallest()),
            Parameter.asked("largest", range.largest()),
            Parameter.asked("negatives", range.negatives() ? 1 : 0),
            Parameter.derived("counters", counters()));
    return version == 1 ? all.subList(0, all.size() - 1) : all;
  }

  @Override
  public long bodyBytes() {
    return BucketCounts.bytes(counters());
  }

  @Override
  public String accuracy() {
    return "every quantile has a relative error of at most " + error;
  }

  @Override
  public QuantileSketch attach(Attachment attachment) {
    return new QuantileSketch(attachment, this);
  }
}
