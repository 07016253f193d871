package io.shmsketch.frequency;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.kernel.heavyhitters.CandidateSets;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import org.agrona.BitUtil;

/**
 * The body has three parts: a cache line for the {@link CrashMark}, a Count-Min, and the {@link
 * CandidateSets}.
 */
record HeavyHittersLayout(double threshold, int maxKeyBytes, Grid grid, long sets)
    implements Layout<HeavyHitters> {
  static final long COUNTERS_OFFSET = CrashMark.OFFSET + BitUtil.CACHE_LINE_LENGTH;

  /** Estimates are over by at most this share of the threshold, except with probability DELTA. */
  private static final double ERROR_SHARE = 0.1;

  private static final double DELTA = 1.0 / 256;

  /** Three wide rows give the bound with fewer atomics than six narrow ones. */
  private static final int DEPTH = 3;

  /** With this many slots per possible heavy key, a set overflows with probability under 1e-7. */
  private static final int SLOTS_PER_HEAVY_KEY = 6;

  private static final double MIN_THRESHOLD = 1e-6;

  static final TypeDescriptor<HeavyHitters> TYPE =
      new TypeDescriptor<>(
          "heavy-hitters",
          HeavyHitters.class,
          words -> decode(words, 0),
          List.of(CommonOptions.THRESHOLD, CommonOptions.MAX_KEY_BYTES),
          options ->
              HeavyHitters.spec(
                  options.real(CommonOptions.THRESHOLD), CommonOptions.maxKeyBytes(options)),
          keys -> HeavyHitters.spec(CommonOptions.exampleShare(keys), 24));

  HeavyHittersLayout {
    checkThreshold(threshold);
    Checks.maxKeyBytes(maxKeyBytes);
    Checks.inRange("sets", sets, 1, 1 << 20);
  }

  /** Reads the {@link #parameters} from a header's words, from index {@code first}. */
  static HeavyHittersLayout decode(long[] words, int first) {
    return new HeavyHittersLayout(
        Double.longBitsToDouble(words[first]),
        Checks.maxKeyBytes(words[first + 1]),
        Grid.of(words[first + 2], words[first + 3]),
        words[first + 4]);
  }

  static HeavyHittersLayout sized(double threshold, int maxKeyBytes) {
    checkThreshold(threshold);
    return new HeavyHittersLayout(
        threshold,
        maxKeyBytes,
        Grid.ofDepth(DEPTH, ERROR_SHARE * threshold, DELTA),
        (long) Math.ceil(SLOTS_PER_HEAVY_KEY / threshold / CandidateSets.SLOTS_PER_SET));
  }

  private static void checkThreshold(double threshold) {
    if (Checks.fraction("threshold", threshold) < MIN_THRESHOLD) {
      throw new IllegalArgumentException("threshold must be at least 1e-6, not " + threshold);
    }
  }

  long errorBound(long total) {
    return Counts.share(ERROR_SHARE * threshold, total);
  }

  long setsBytes() {
    return sets * CandidateSets.setBytes(maxKeyBytes);
  }

  long setsOffset() {
    return BitUtil.align(COUNTERS_OFFSET + grid.cells() * Long.BYTES, BitUtil.CACHE_LINE_LENGTH);
  }

  @Override
  public TypeDescriptor<HeavyHitters> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("threshold", threshold),
        Parameter.asked("max-key-bytes", maxKeyBytes),
        Parameter.derived("width", grid.width()),
        Parameter.derived("depth", grid.depth()),
        Parameter.derived("sets", sets));
  }

  @Override
  public long bodyBytes() {
    return setsOffset() + setsBytes() - Header.BYTES;
  }

  @Override
  public String accuracy() {
    return "finds every key above %s of the total; counts are %s"
        .formatted(threshold, Grid.accuracy(ERROR_SHARE * threshold, DELTA));
  }

  @Override
  public CrashEffect crashEffect() {
    return CrashEffect.WEAKENED;
  }

  @Override
  public HeavyHitters attach(Attachment attachment) {
    return new HeavyHitters(attachment, this);
  }
}
