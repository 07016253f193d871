package io.shmsketch.frequency;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.counting.StripedTotal;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.kernel.heavyhitters.HitterReader;
import io.shmsketch.internal.kernel.heavyhitters.HitterShape;
import io.shmsketch.internal.kernel.heavyhitters.Hitters;
import io.shmsketch.internal.legacy.OldHitters;
import io.shmsketch.internal.legacy.OldLayout;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * The body has three parts: a cache line for the {@link CrashMark}, a {@link StripedTotal}, and a
 * table of {@link Hitters}.
 */
record HeavyHittersLayout(double threshold, HitterShape shape) implements Layout<HeavyHitters> {
  /** Where the total is, and where layout 1 has its counters. */
  static final long TOTAL_OFFSET = CrashMark.OFFSET + BitUtil.CACHE_LINE_LENGTH;

  static final long TABLE_OFFSET =
      BitUtil.align(TOTAL_OFFSET + StripedTotal.BYTES, HitterShape.SET_BYTES);

  /** Estimates are over by at most this share of the threshold, but for one key in 256. */
  private static final double ERROR_SHARE = 0.1;

  private static final double MIN_THRESHOLD = 1e-6;

  static final TypeDescriptor<HeavyHitters> TYPE =
      new TypeDescriptor<>(
          "heavy-hitters",
          HeavyHitters.class,
          HeavyHittersLayout::decode,
          List.of(CommonOptions.THRESHOLD, CommonOptions.MAX_KEY_BYTES),
          options ->
              HeavyHitters.spec(
                  options.real(CommonOptions.THRESHOLD), CommonOptions.maxKeyBytes(options)),
          keys -> HeavyHitters.spec(CommonOptions.exampleShare(keys), 24));

  HeavyHittersLayout {
    checkThreshold(threshold);
  }

  private static Layout<HeavyHitters> decode(long[] words) {
    HeavyHittersLayout layout = decode(words, 0);
    OldHitters old = decodeOld(words, 0);
    return old == null
        ? layout
        : new OldLayout<>(
            layout,
            1,
            old.parameters(layout.threshold),
            TOTAL_OFFSET + old.bytes() - Header.BYTES,
            false,
            attachment -> new HeavyHitters(attachment, layout, old));
  }

  /**
   * Reads the {@link #parameters} from a header's words, from index {@code first}. If they are
   * those of layout 1, this returns the layout that such a sketch becomes, which keeps its number
   * of sets.
   */
  static HeavyHittersLayout decode(long[] words, int first) {
    double threshold = Double.longBitsToDouble(words[first]);
    int maxKeyBytes = Checks.maxKeyBytes(words[first + 1]);
    OldHitters old = decodeOld(words, first);
    return new HeavyHittersLayout(
        threshold,
        old == null
            ? new HitterShape(maxKeyBytes, words[first + 2], words[first + 3])
            : new HitterShape(
                maxKeyBytes, old.sets(), sized(threshold, maxKeyBytes).shape.lines()));
  }

  /** Only layout 1 has a fifth parameter. */
  static @Nullable OldHitters decodeOld(long[] words, int first) {
    return words[first + 4] == 0 ? null : OldHitters.decode(words, first + 1);
  }

  static HeavyHittersLayout sized(double threshold, int maxKeyBytes) {
    checkThreshold(threshold);
    return new HeavyHittersLayout(
        threshold, HitterShape.sized(threshold, ERROR_SHARE * threshold, maxKeyBytes));
  }

  private static void checkThreshold(double threshold) {
    if (Checks.fraction("threshold", threshold) < MIN_THRESHOLD) {
      throw new IllegalArgumentException("threshold must be at least 1e-6, not " + threshold);
    }
  }

  long errorBound(long total) {
    return Counts.share(ERROR_SHARE * threshold, total);
  }

  @Override
  public TypeDescriptor<HeavyHitters> type() {
    return TYPE;
  }

  @Override
  public int version() {
    return 2;
  }

  /** Keys merge one by one, so the number of sets may differ. */
  @Override
  public boolean absorbs(Layout<?> source) {
    return source instanceof HeavyHittersLayout other
        && other.threshold == threshold
        && other.maxKeyBytes() == maxKeyBytes()
        && other.shape.lines() == shape.lines();
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("threshold", threshold),
        Parameter.asked("max-key-bytes", maxKeyBytes()),
        Parameter.derived("sets", shape.sets()),
        Parameter.derived("lines", shape.lines()));
  }

  @Override
  public long bodyBytes() {
    return TABLE_OFFSET + shape.bytes() - Header.BYTES;
  }

  @Override
  public int maxKeyBytes() {
    return shape.maxKeyBytes();
  }

  @Override
  public String accuracy() {
    return "finds every key above %s of the total; counts are %s"
        .formatted(
            threshold, Grid.accuracy(ERROR_SHARE * threshold, 1.0 / HitterReader.LINES_PER_MISS));
  }

  @Override
  public CrashEffect crashEffect() {
    return CrashEffect.WEAKENED;
  }

  @Override
  public HeavyHitters attach(Attachment attachment) {
    return new HeavyHitters(attachment, this, null);
  }
}
