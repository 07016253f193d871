package io.shmsketch.frequency;

import io.shmsketch.internal.format.CrashEffect;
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
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.WindowLayout;
import java.time.Duration;
import java.util.List;
import org.agrona.BitUtil;

/**
 * The body has three parts: a cache line for the {@link CrashMark}, a window whose cells add up to
 * the total, and a table of {@link Hitters} for each slot of the window's ring.
 *
 * @param slice has the shape of one table, which is that of a plain sketch
 */
record WindowedHeavyHittersLayout(WindowLayout window, HeavyHittersLayout slice)
    implements Layout<WindowedHeavyHitters> {
  static final long WINDOW_OFFSET = HeavyHittersLayout.TOTAL_OFFSET;

  static final TypeDescriptor<WindowedHeavyHitters> TYPE =
      new TypeDescriptor<>(
          "windowed-heavy-hitters",
          WindowedHeavyHitters.class,
          WindowedHeavyHittersLayout::decode,
          List.of(
              CommonOptions.THRESHOLD,
              CommonOptions.MAX_KEY_BYTES,
              CommonOptions.WINDOW,
              CommonOptions.SLICES),
          options ->
              WindowedHeavyHitters.spec(
                  options.real(CommonOptions.THRESHOLD),
                  Windows.length(options),
                  Windows.slices(options),
                  CommonOptions.maxKeyBytes(options)),
          keys ->
              WindowedHeavyHitters.spec(
                  Math.min(0.5, 5 * CommonOptions.exampleShare(keys)),
                  CommonOptions.EXAMPLE_WINDOW,
                  CommonOptions.EXAMPLE_SLICES,
                  24));

  /** A cell holds only 32 bits, so the total is spread over as many as there are lines. */
  static WindowedHeavyHittersLayout of(Duration window, int slices, HeavyHittersLayout slice) {
    return new WindowedHeavyHittersLayout(
        WindowLayout.of(window, slices, slice.shape().lines()), slice);
  }

  private static Layout<WindowedHeavyHitters> decode(long[] words) {
    WindowedHeavyHittersLayout layout =
        of(
            Duration.ofMillis(words[0]),
            WindowLayout.checkSlices(words[1]),
            HeavyHittersLayout.decode(words, 2));
    OldHitters old = HeavyHittersLayout.decodeOld(words, 2);
    return old == null
        ? layout
        : new OldLayout<>(
            layout,
            1,
            Windows.parameters(layout.window, old.parameters(layout.slice.threshold())),
            WINDOW_OFFSET + old.bytes(layout.window) - Header.BYTES,
            false,
            attachment -> new WindowedHeavyHitters(attachment, layout, old));
  }

  long tablesOffset() {
    return BitUtil.align(WINDOW_OFFSET + window.bytes(), HitterShape.SET_BYTES);
  }

  @Override
  public int version() {
    return slice.version();
  }

  @Override
  public boolean absorbs(Layout<?> source) {
    return source instanceof WindowedHeavyHittersLayout other
        && other.window.equals(window)
        && slice.absorbs(other.slice);
  }

  @Override
  public TypeDescriptor<WindowedHeavyHitters> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return Windows.parameters(window, slice.parameters());
  }

  @Override
  public long bodyBytes() {
    return tablesOffset() + window.ring() * slice.shape().bytes() - Header.BYTES;
  }

  @Override
  public int maxKeyBytes() {
    return slice.maxKeyBytes();
  }

  @Override
  public String accuracy() {
    return window.accuracy(slice.accuracy());
  }

  @Override
  public CrashEffect crashEffect() {
    return CrashEffect.WEAKENED;
  }

  @Override
  public boolean hasTime() {
    return true;
  }

  @Override
  public WindowedHeavyHitters attach(Attachment attachment) {
    return new WindowedHeavyHitters(attachment, this, null);
  }
}
