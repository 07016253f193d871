package io.shmsketch.frequency;

import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;

/** The body is the grid's counters, row by row. */
record CountMinLayout(Grid grid) implements Layout<CountMinSketch> {
  static final TypeDescriptor<CountMinSketch> TYPE =
      new TypeDescriptor<>(
          "count-min",
          CountMinSketch.class,
          words -> new CountMinLayout(Grid.of(words[0], words[1])),
          List.of(CommonOptions.EPSILON, CommonOptions.DELTA),
          options ->
              CountMinSketch.spec(
                  options.real(CommonOptions.EPSILON), options.real(CommonOptions.DELTA)),
          keys -> CountMinSketch.spec(CommonOptions.exampleShare(keys), 0.01));

  @Override
  public TypeDescriptor<CountMinSketch> type() {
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
