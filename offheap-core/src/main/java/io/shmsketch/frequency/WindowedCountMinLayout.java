package io.shmsketch.frequency;

import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.SketchType;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.WindowLayout;
import java.util.List;
import org.agrona.concurrent.SystemEpochClock;

/**
 * The size of a windowed Count-Min sketch, whose body is one window with a cell for each counter.
 */
record WindowedCountMinLayout(WindowLayout window, Grid grid)
    implements Layout<WindowedCountMinSketch> {
  static final SketchType<WindowedCountMinSketch> TYPE =
      new SketchType<>(
          "windowed-count-min",
          WindowedCountMinSketch.class,
          words -> {
            Grid grid = Grid.of(words[2], words[3]);
            return new WindowedCountMinLayout(
                WindowLayout.of(words[0], words[1], grid.cells()), grid);
          },
          options ->
              WindowedCountMinSketch.spec(
                  options.real("epsilon"),
                  options.real("delta"),
                  Windows.length(options),
                  Windows.slices(options)));

  @Override
  public SketchType<WindowedCountMinSketch> type() {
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
  public WindowedCountMinSketch attach(Attachment attachment) {
    return new WindowedCountMinSketch(attachment, this, SystemEpochClock.INSTANCE);
  }
}
