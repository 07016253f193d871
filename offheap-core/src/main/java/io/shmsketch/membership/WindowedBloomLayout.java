package io.shmsketch.membership;

import io.shmsketch.SketchOption;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.WindowLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The size of a windowed Bloom filter. Its body is one window, which has a cell for each word of
 * the shape. There are two layouts, and both are current. In version 1 each generation has room for
 * a whole window's keys, and tags have 32 bits. In version 2, which is {@code steady}, it has room
 * for one slice's share, and tags are as short as the window allows.
 */
record WindowedBloomLayout(
    WindowLayout window, long capacity, double fpp, BlockShape shape, boolean steady)
    implements Layout<WindowedBloomFilter> {
  // A faster shape may take this many times the cells of a classic Bloom filter.
  private static final double OVERHEAD = 1.65;
  private static final double STEADY_OVERHEAD = 1.4;

  private static final SketchOption STEADY =
      new SketchOption(
          "steady",
          SketchOption.Kind.FLAG,
          "",
          "Sizes a window for keys that come evenly: far smaller, but it refuses a burst.");

  static final TypeDescriptor<WindowedBloomFilter> TYPE =
      new TypeDescriptor<>(
          "windowed-bloom",
          WindowedBloomFilter.class,
          words -> {
            BlockShape shape = BlockShape.decode(words, 4);
            WindowLayout window = WindowLayout.of(words[0], words[1], shape.totalWords());
            return new WindowedBloomLayout(
                window, words[2], Double.longBitsToDouble(words[3]), shape, words[7] != 0);
          },
          List.of(
              CommonOptions.CAPACITY,
              CommonOptions.FPP,
              CommonOptions.WINDOW,
              CommonOptions.SLICES,
              STEADY),
          options ->
              Spec.of(
                  sized(
                      options.integer(CommonOptions.CAPACITY),
                      options.real(CommonOptions.FPP),
                      Windows.length(options),
                      Windows.slices(options),
                      options.has(STEADY))),
          keys ->
              WindowedBloomFilter.spec(
                  keys, 0.01, CommonOptions.EXAMPLE_WINDOW, CommonOptions.EXAMPLE_SLICES));

  WindowedBloomLayout {
    BlockSizing.check(capacity, fpp);
  }

  /**
   * In a steady stream all generations are equally full, so each gets an equal share of the rate.
   * Otherwise a window's keys may all come in one slice. The ring is one slice longer than a
   * window, so two such bursts can be live at once, and each gets half the rate.
   */
  static WindowedBloomLayout sized(
      long capacity, double fpp, Duration window, int slices, boolean steady) {
    BlockSizing.check(capacity, fpp);
    WindowLayout timing = WindowLayout.of(window, slices, 0);
    BlockShape shape =
        steady
            ? BlockSizing.choose(
                keysPerSlice(capacity, timing),
                fpp / timing.ring(),
                Long.SIZE - timing.fewestTagBits(),
                STEADY_OVERHEAD)
            : BlockSizing.choose(capacity, fpp / 2, Integer.SIZE, OVERHEAD);
    return new WindowedBloomLayout(
        WindowLayout.of(window, slices, shape.totalWords()), capacity, fpp, shape, steady);
  }

  /** A slice is rounded up to whole milliseconds, so it can be more than its share of a window. */
  private static long keysPerSlice(long capacity, WindowLayout window) {
    return (long) Math.ceil((double) capacity * window.sliceMillis() / window.millis());
  }

  /** Returns the number of keys for which a generation has room. */
  long keysPerGeneration() {
    return steady ? keysPerSlice(capacity, window) : capacity;
  }

  int tagBits() {
    return steady ? window.fewestTagBits() : Integer.SIZE;
  }

  @Override
  public int version() {
    return steady ? 2 : 1;
  }

  @Override
  public TypeDescriptor<WindowedBloomFilter> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    List<Parameter> own = new ArrayList<>(BlockBody.parameters(capacity, fpp, shape));
    if (steady) {
      // With a name of its own, a spec of one version does not open a file of the other.
      own.set(0, Parameter.asked("steady-capacity", capacity));
      own.add(Parameter.derived("tag-bits", tagBits()));
    }
    return Windows.parameters(window, own);
  }

  @Override
  public long bodyBytes() {
    return window.bytes();
  }

  @Override
  public String accuracy() {
    return window.accuracy(
        BlockSizing.accuracy(capacity, fpp) + (steady ? " that come evenly" : ""));
  }

  @Override
  public boolean hasTime() {
    return true;
  }

  @Override
  public WindowedBloomFilter attach(Attachment attachment) {
    return new WindowedBloomFilter(attachment, this, null);
  }
}
