package io.shmsketch.quantile;

import io.shmsketch.SketchOption;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.WindowLayout;
import java.util.List;
import java.util.stream.Stream;

/**
 * The size of a windowed quantile sketch, whose body is one window with a cell for each counter.
 */
record WindowedQuantileLayout(WindowLayout window, QuantileLayout values)
    implements Layout<WindowedQuantileSketch> {
  private static final List<SketchOption> OPTIONS =
      Stream.concat(
              QuantileLayout.OPTIONS.stream(),
              Stream.of(CommonOptions.WINDOW, CommonOptions.SLICES))
          .toList();

  static final TypeDescriptor<WindowedQuantileSketch> TYPE =
      new TypeDescriptor<>(
          "windowed-quantiles",
          WindowedQuantileSketch.class,
          words -> {
            QuantileLayout values = QuantileLayout.decode(words, 2);
            return new WindowedQuantileLayout(
                WindowLayout.of(words[0], words[1], values.counters()), values);
          },
          OPTIONS,
          options ->
              WindowedQuantileSketch.spec(
                  QuantileLayout.error(options),
                  Windows.length(options),
                  Windows.slices(options),
                  QuantileLayout.range(options)),
          keys ->
              WindowedQuantileSketch.spec(
                  QuantileLayout.exampleError(keys),
                  CommonOptions.EXAMPLE_WINDOW,
                  CommonOptions.EXAMPLE_SLICES));

  @Override
  public TypeDescriptor<WindowedQuantileSketch> type() {
    return TYPE;
  }

  @Override
  public int version() {
    return values.version();
  }

  @Override
  public WindowedQuantileLayout upgraded() {
    QuantileLayout newest = values.upgraded();
    return new WindowedQuantileLayout(
        WindowLayout.of(window.millis(), window.slices(), newest.counters()), newest);
  }

  @Override
  public List<Parameter> parameters() {
    return Windows.parameters(window, values.parameters());
  }

  @Override
  public long bodyBytes() {
    return window.bytes();
  }

  @Override
  public String accuracy() {
    return window.accuracy(values.accuracy());
  }

  @Override
  public boolean hasTime() {
    return true;
  }

  @Override
  public WindowedQuantileSketch attach(Attachment attachment) {
    return new WindowedQuantileSketch(attachment, this);
  }
}
