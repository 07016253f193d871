package io.shmsketch.benchmarks.setup;

/** The settings that several benchmarks share, so that their figures can be compared. */
public final class Settings {
  /** The false-positive rate of a filter. */
  public static final double FPP = 0.01;

  /** The rows of a Count-Min sketch. */
  public static final int DEPTH = 5;

  /** The slices of a sliding window. */
  public static final int SLICES = 10;

  /** Agrona's UnsafeBuffer needs this flag. The library does not. */
  public static final String AGRONA_FLAG = "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED";

  private Settings() {}

  /** Returns the counters in each row of a Count-Min sketch. */
  public static int width(Size size) {
    return size == Size.IN_CACHE ? 2719 : 1 << 23;
  }
}
