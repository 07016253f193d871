package io.shmsketch.frequency;

import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.SketchType;
import java.util.List;

/** The body is the grid's counters, row by row. */
record CountMinLayout(Grid grid) implements Layout<CountMinSketch> {
  static final SketchType<CountMinSketch> TYPE =
      new SketchType<>(
          "count-min",
          CountMinSketch.class,
          words -> new CountMinLayout(Grid.of(words[0], words[1])),
          options -> CountMinSketch.spec(options.real("epsilon"), options.real("delta")));

  @Override
  public SketchType<CountMinSketch> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return parametersOf(grid);
  }

  static List<Parameter> parametersOf(Grid grid) {
    return List.of(Parameter.asked("width", grid.width()), Parameter.asked("depth", grid.depth()));
  }

  @Override
  public long bodyBytes() {
    return grid.cells() * Long.BYTES;
  }

  @Override
  public String accuracy() {
    return grid.accuracy();
  }

  @Override
  public CountMinSketch attach(Attachment attachment) {
    return new CountMinSketch(attachment, grid);
  }
}
