package io.shmsketch.frequency;

import io.shmsketch.internal.format.CrashEffect;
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

/**
 * The body has three parts: a cache line for the {@link CrashMark}, a window whose cells are the
 * counters and then the floors, and a table of sets for each slot of the window's ring.
 *
 * @param slice the shape of the counters and of one table, which is that of a plain sketch
 */
record WindowedHeavyHittersLayout(WindowLayout window, HeavyHittersLayout slice)
    implements Layout<WindowedHeavyHitters> {
  static final long WINDOW_OFFSET = HeavyHittersLayout.COUNTERS_OFFSET;

  static final TypeDescriptor<WindowedHeavyHitters> TYPE =
      new TypeDescriptor<>(
          "windowed-heavy-hitters",
          WindowedHeavyHitters.class,
          words ->
              of(
                  Duration.ofMillis(words[0]),
                  WindowLayout.checkSlices(words[1]),
                  HeavyHittersLayout.decode(words, 2)),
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

  static WindowedHeavyHittersLayout of(Duration window, int slices, HeavyHittersLayout slice) {
    return new WindowedHeavyHittersLayout(
        WindowLayout.of(window, slices, slice.grid().cells() + slice.sets()), slice);
  }

  long tablesOffset() {
    return WINDOW_OFFSET + window.bytes();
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
    return tablesOffset() + window.ring() * slice.setsBytes() - Header.BYTES;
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
    return new WindowedHeavyHitters(attachment, this);
  }
}
