package io.shmsketch.frequency;

import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.WindowLayout;
import java.util.List;

/**
 * The size of a windowed Count-Min sketch, whose body is one window with a cell for each counter.
 */
record WindowedCountMinLayout(WindowLayout window, Grid grid)
    implements Layout<WindowedCountMinSketch> {
  static final TypeDescriptor<WindowedCountMinSketch> TYPE =
      new TypeDescriptor<>(
          "windowed-count-min",
          WindowedCountMinSketch.class,
          words -> {
            Grid grid = Grid.of(words[2], words[3]);
            return new WindowedCountMinLayout(
                WindowLayout.of(words[0], words[1], grid.cells()), grid);
          },
          List.of(
              CommonOptions.EPSILON,
              CommonOptions.DELTA,
              CommonOptions.WINDOW,
              CommonOptions.SLICES),
          options ->
              WindowedCountMinSketch.spec(
                  options.real(CommonOptions.EPSILON),
                  options.real(CommonOptions.DELTA),
                  Windows.length(options),
                  Windows.slices(options)),
          keys ->
              WindowedCountMinSketch.spec(
                  CommonOptions.exampleShare(keys),
                  0.01,
                  CommonOptions.EXAMPLE_WINDOW,
                  CommonOptions.EXAMPLE_SLICES));

  @Override
  public TypeDescriptor<WindowedCountMinSketch> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return Windows.parameters(window, CountMinLayout.parametersOf(grid));
  }

  @Override
  public long bodyBytes() {
    return window.bytes();
  }

  @Override
  public String accuracy() {
    return window.accuracy(grid.accuracy());
  }

  @Override
  public boolean hasTime() {
    return true;
  }

  @Override
  public WindowedCountMinSketch attach(Attachment attachment) {
    return new WindowedCountMinSketch(attachment, this);
  }
}
