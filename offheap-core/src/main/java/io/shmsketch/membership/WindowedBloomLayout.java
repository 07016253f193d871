package io.shmsketch.membership;

import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.WindowLayout;
import java.time.Duration;
import java.util.List;
import org.agrona.concurrent.SystemEpochClock;

/**
 * The size of a windowed Bloom filter. Its body is one window, which has a 32-bit cell for each
 * word of the shape.
 */
record WindowedBloomLayout(WindowLayout window, long capacity, double fpp, BlockShape shape)
    implements Layout<WindowedBloomFilter> {
  /** A faster shape may take this many times the cells of a classic Bloom filter. */
  private static final double OVERHEAD = 1.65;

  static final TypeDescriptor<WindowedBloomFilter> TYPE =
      new TypeDescriptor<>(
          "windowed-bloom",
          WindowedBloomFilter.class,
          words -> {
            BlockShape shape = BlockShape.decode(words, 4);
            WindowLayout window = WindowLayout.of(words[0], words[1], shape.totalWords());
            return new WindowedBloomLayout(
                window, words[2], Double.longBitsToDouble(words[3]), shape);
          },
          List.of(
              CommonOptions.CAPACITY,
              CommonOptions.FPP,
              CommonOptions.WINDOW,
              CommonOptions.SLICES),
          options ->
              WindowedBloomFilter.spec(
                  options.integer(CommonOptions.CAPACITY),
                  options.real(CommonOptions.FPP),
                  Windows.length(options),
                  Windows.slices(options)),
          keys ->
              WindowedBloomFilter.spec(
                  keys, 0.01, CommonOptions.EXAMPLE_WINDOW, CommonOptions.EXAMPLE_SLICES));

  WindowedBloomLayout {
    BlockSizing.check(capacity, fpp);
  }

  /**
   * A window's keys may all come in one slice, so each generation has room for all. The ring is one
   * slice longer than a window, so two such bursts can be live at once, and each gets half the
   * rate.
   */
  static WindowedBloomLayout sized(long capacity, double fpp, Duration window, int slices) {
    BlockSizing.check(capacity, fpp);
    BlockShape shape = BlockSizing.choose(capacity, fpp / 2, BlockShape.LOW_BITS, OVERHEAD);
    return new WindowedBloomLayout(
        WindowLayout.of(window, slices, shape.totalWords()), capacity, fpp, shape);
  }

  @Override
  public TypeDescriptor<WindowedBloomFilter> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return Windows.parameters(window, BlockBody.parameters(capacity, fpp, shape));
  }

  @Override
  public long bodyBytes() {
    return window.bytes();
  }

  @Override
  public String accuracy() {
    return window.accuracy(BlockSizing.accuracy(capacity, fpp));
  }

  @Override
  public WindowedBloomFilter attach(Attachment attachment) {
    return new WindowedBloomFilter(attachment, this, SystemEpochClock.INSTANCE, null);
  }
}
