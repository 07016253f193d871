package io.shmsketch.internal.type;

import static io.shmsketch.SketchOption.Kind.DURATION;
import static io.shmsketch.SketchOption.Kind.INTEGER;
import static io.shmsketch.SketchOption.Kind.REAL;

import io.shmsketch.SketchOption;
import io.shmsketch.SketchType;
import io.shmsketch.internal.check.Checks;
import java.time.Duration;

/** The options that several types share. One that only a single type has stands in its layout. */
public final class CommonOptions {
  public static final SketchOption CAPACITY =
      new SketchOption(
          "capacity",
          INTEGER,
          "N",
          "Keys to hold: per window or TTL if there is one, and at first for a type that grows.");
  public static final SketchOption FPP =
      new SketchOption("fpp", REAL, "P", "The false-positive rate.");
  public static final SketchOption EPSILON =
      new SketchOption("epsilon", REAL, "E", "The error of a count, as a share of the total.");
  public static final SketchOption DELTA =
      new SketchOption("delta", REAL, "D", "The chance that a count exceeds its error.");
  public static final SketchOption THRESHOLD =
      new SketchOption(
          "threshold", REAL, "PHI", "The share of the total above which a key is found.");
  public static final SketchOption PRECISION =
      new SketchOption("precision", INTEGER, "P", "The precision, from 4 to 18 (14).");
  public static final SketchOption MAX_KEY_BYTES =
      new SketchOption(
          "max-key-bytes",
          INTEGER,
          "N",
          "The longest key that is stored (64, or 1024 in an exact table or a map).");
  public static final SketchOption WINDOW =
      new SketchOption("window", DURATION, "TIME", "Makes it a sliding window, such as 60s or 1d.");
  public static final SketchOption SLICES =
      new SketchOption("slices", INTEGER, "S", "The slices of a window (10).");

  /** The window or lifetime of an example, which is so long that nothing expires in a trial. */
  public static final Duration EXAMPLE_WINDOW = Duration.ofDays(3000);

  /** The slices of an example's window. */
  public static final int EXAMPLE_SLICES = 4;

  private CommonOptions() {}

  public static int maxKeyBytes(SketchType.Options options) {
    return Checks.maxKeyBytes(options.integer(MAX_KEY_BYTES, Checks.DEFAULT_MAX_KEY_BYTES));
  }

  /** Returns an error or threshold for an example: a share of the total that 20 keys make up. */
  public static double exampleShare(int keys) {
    return Math.min(0.25, Math.max(1e-5, 20.0 / keys));
  }

  /** Returns a HyperLogLog precision for an example: about a register for each key. */
  public static int examplePrecision(int keys) {
    return Math.min(14, Math.max(4, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(keys)));
  }
}
