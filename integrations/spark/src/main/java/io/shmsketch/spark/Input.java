package io.shmsketch.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.unix_millis;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactTable;
import io.shmsketch.keyed.SketchMap;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * What a build starts from, once it has been checked.
 *
 * @param rows in the form that {@link Rows} takes
 * @param spec with the forms of key that the columns give
 */
record Input<T extends Sketch>(Dataset<Row> rows, SketchSpec<T> spec) {
  Input {
    Workspace.checkSize(spec.sizeInBytes());
  }

  static <T extends Sketch> Input<T> of(
      Dataset<?> data, String column, SketchSpec<T> spec, @Nullable String timeColumn) {
    Dataset<Row> rows = select(data, List.of(column), spec, timeColumn);
    return new Input<>(convert(rows, spec), Columns.declare(spec, rows.schema().fields()[0]));
  }

  static <T extends Sketch> Input<SketchMap<T>> ofMap(
      Dataset<?> data,
      String keyColumn,
      String column,
      SketchSpec<SketchMap<T>> spec,
      @Nullable String timeColumn) {
    Dataset<Row> rows = select(data, List.of(keyColumn, column), spec, timeColumn);
    StructField[] fields = rows.schema().fields();
    return new Input<>(convert(rows, spec), Columns.declare(spec, fields[0], fields[1]));
  }

  private static Dataset<Row> select(
      Dataset<?> data, List<String> columns, SketchSpec<?> spec, @Nullable String timeColumn) {
    // This goes by name, since a client of Spark Connect lacks the classes of a classic session.
    if (data.getClass().getName().startsWith("org.apache.spark.sql.connect.")) {
      throw new IllegalArgumentException(
          "Spark Connect cannot build a sketch, because it has no RDDs; submit the job with spark.api.mode=classic");
    }
    if (spec.isOnEventTime() != (timeColumn != null)) {
      throw new IllegalArgumentException(
          timeColumn == null
              ? "a spec on event time needs a column of timestamps"
              : "a column of timestamps needs a spec that is onEventTime()");
    }
    List<String> all = new ArrayList<>(columns);
    if (timeColumn != null) {
      all.add(timeColumn);
    }
    return data.select(all.stream().map(name -> col(name)).toArray(Column[]::new));
  }

  /**
   * Reads text as its bytes, which need not be valid UTF-8. Each task gets its rows in order of
   * time, since a sketch counts a late one from its own latest time.
   */
  private static Dataset<Row> convert(Dataset<Row> rows, SketchSpec<?> spec) {
    StructField[] fields = rows.schema().fields();
    String[] names =
        IntStream.range(0, fields.length).mapToObj(i -> "c" + i).toArray(String[]::new);
    Column[] columns = new Column[fields.length];
    for (int i = 0; i < fields.length; i++) {
      boolean text = fields[i].dataType().equals(DataTypes.StringType);
      columns[i] = text ? col(names[i]).cast(DataTypes.BinaryType).as(names[i]) : col(names[i]);
    }
    if (!spec.isOnEventTime()) {
      return rows.toDF(names).select(columns);
    }
    int last = fields.length - 1;
    Columns.requireTimestamps(fields[last]);
    columns[last] = unix_millis(columns[last]).as("millis");
    Dataset<Row> timed = rows.toDF(names).select(columns);
    if (ExactTable.class.isAssignableFrom(
        SketchMap.innerSpecOf(spec).orElse(spec).type().handleClass())) {
      // A key's first row sets its deadline, so one task must see them all.
      timed = timed.repartition(col(names[last - 1]));
    }
    return timed.sortWithinPartitions("millis");
  }
}
