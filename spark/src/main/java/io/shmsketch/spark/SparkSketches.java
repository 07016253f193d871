package io.shmsketch.spark;

import io.shmsketch.KeyType;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Builds any {@link Mergeable} sketch, of up to 2 GB, from a column. Each task fills a sketch of
 * its own and returns it whole, and those are merged in a tree, so a task that is retried counts
 * once.
 *
 * <p>An integer column gives {@code long} keys, a string column text, and a binary column bytes.
 * Nulls are skipped, as in SQL aggregates.
 */
public final class SparkSketches {
  private static final int TREE_DEPTH = 3;
  private static final List<DataType> INTEGERS =
      List.of(DataTypes.LongType, DataTypes.IntegerType, DataTypes.ShortType, DataTypes.ByteType);

  private SparkSketches() {}

  /** Returns the sketch of a column, in direct memory of the driver. */
  public static <T extends Sketch & Mergeable> T build(
      Dataset<?> data, String column, SketchSpec<T> spec) {
    Dataset<Row> keys = data.select(column);
    Spec<T> declared = (Spec<T>) declareKeys(spec, column, keys.schema().fields()[0].dataType());
    Partials partials = new Partials(declared);
    JavaRDD<byte[]> parts =
        keys.toJavaRDD().mapPartitions(rows -> List.of(partials.of(rows)).iterator());
    if (parts.getNumPartitions() == 0) {
      return declared.allocateDirect();
    }
    try {
      return Sketch.fromBytes(
          parts.treeReduce(partials::merge, TREE_DEPTH), declared.layout().type().handleClass());
    } catch (SketchFormatException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Atomically makes a file on the driver the sketch of a column. A host that is sent the file
   * swaps it in with {@link SketchFile#replace(Sketch)}.
   */
  public static <T extends Sketch & Mergeable> void write(
      Dataset<?> data, String column, SketchSpec<T> spec, Path file) throws IOException {
    try (T sketch = build(data, column, spec)) {
      SketchFile.at(file).replace(sketch);
    }
  }

  private static <T extends Sketch> SketchSpec<T> declareKeys(
      SketchSpec<T> spec, String column, DataType type) {
    if (type.equals(DataTypes.BinaryType)) {
      return spec;
    }
    boolean longs = INTEGERS.contains(type);
    if ((!longs && !type.equals(DataTypes.StringType))
        || spec.keyType() == (longs ? KeyType.TEXT : KeyType.LONG)) {
      throw new IllegalArgumentException(
          "column %s has type %s, which does not give the keys of %s; cast it"
              .formatted(column, type.simpleString(), spec));
    }
    return longs ? spec.longKeys() : spec.textKeys();
  }
}
