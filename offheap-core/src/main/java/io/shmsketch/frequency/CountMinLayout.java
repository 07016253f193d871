package io.shmsketch.frequency;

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
    return grid.parameters();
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
