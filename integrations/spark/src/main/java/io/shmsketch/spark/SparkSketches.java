package io.shmsketch.spark;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/**
 * Builds any {@link Mergeable} sketch, of up to 2 GB, from a column, with Spark's default settings.
 * A {@link SketchMap} of such sketches is built from two, as by {@code GROUP BY}.
 *
 * <p>Each task fills a sketch of its own, and rounds of further tasks merge those until one is
 * left. No task changes shared state, so one that is retried counts once. Sketches live in files of
 * Spark's local directory and travel in small pieces, so their size does not depend on any heap.
 *
 * <p>An integer column gives {@code long} keys, a string column text, and a binary column bytes. A
 * quantile sketch takes any numeric column. A row with a null in a column that is used is skipped.
 */
public final class SparkSketches {
  private static final int SKETCHES_PER_MERGE = 8;

  /** The driver fetches this much with one job, far below {@code spark.driver.maxResultSize}. */
  private static final int BYTES_PER_FETCH = 32 << 20;

  private SparkSketches() {}

  /**
   * Returns the sketch of a column. It lives in a nameless file on the driver, which the garbage
   * collector frees after the sketch is closed.
   */
  public static <T extends Sketch & Mergeable> T build(
      Dataset<?> data, String column, SketchSpec<T> spec) {
    Dataset<Row> rows = data.select(column);
    SketchSpec<T> declared = Columns.declare(spec, rows.schema().fields()[0]);
    int size = Workspace.checkSize(spec.sizeInBytes());
    try {
      return fetch(compute(rows, declared), size, Workspace.of(declared));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns a map from each key of one column to the sketch of its rows in another. It lives in
   * direct memory on the driver, so {@link #write(Dataset, String, String, SketchSpec, Path) write}
   * one that is too large for that.
   */
  public static <T extends Sketch & Mergeable> SketchMap<T> build(
      Dataset<?> data, String keyColumn, String column, SketchSpec<SketchMap<T>> spec) {
    try {
      return buildMap(data, keyColumn, column, spec, SparkSketches::copyToDirect);
    } catch (IOException e) {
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

  /** As {@link #write(Dataset, String, SketchSpec, Path)}, for a map. */
  public static <T extends Sketch & Mergeable> void write(
      Dataset<?> data, String keyColumn, String column, SketchSpec<SketchMap<T>> spec, Path file)
      throws IOException {
    buildMap(
        data,
        keyColumn,
        column,
        spec,
        map -> {
          SketchFile.at(file).replace(map);
          return file;
        });
  }

  /** Copies a map before its temporary file is deleted. */
  private interface Copier<T extends Sketch, R> {
    R copy(SketchMap<T> map) throws IOException;
  }

  private static <T extends Sketch, R> R buildMap(
      Dataset<?> data,
      String keyColumn,
      String column,
      SketchSpec<SketchMap<T>> spec,
      Copier<T, R> copier)
      throws IOException {
    Dataset<Row> rows = data.select(keyColumn, column);
    StructField[] fields = rows.schema().fields();
    SketchSpec<SketchMap<T>> declared = Columns.declare(spec, fields[0], fields[1]);
    Workspace.checkSize(spec.sizeInBytes());
    try (Workspace<SketchMap<T>> workspace = Workspace.of(declared);
        SketchMap<T> map = fetch(compute(rows, declared), Workspace.MAX_BYTES, workspace)) {
      return copier.copy(map);
    }
  }

  @SuppressWarnings("unchecked") // a map's spec makes maps of the same type
  private static <T extends Sketch> SketchMap<T> copyToDirect(SketchMap<T> map) {
    SketchMap<T> copy = (SketchMap<T>) map.spec().allocateDirect();
    copy.merge(map);
    return copy;
  }

  /** Returns the pieces of the whole sketch, in one partition, or in none if the data has none. */
  private static JavaRDD<byte[]> compute(Dataset<Row> rows, SketchSpec<?> spec) {
    PartialSketches partials = new PartialSketches(spec);
    JavaRDD<byte[]> pieces =
        rows.toJavaRDD().filter(row -> !row.anyNull()).mapPartitions(partials::fill);
    while (pieces.getNumPartitions() > 1) {
      int merges = (pieces.getNumPartitions() - 1) / SKETCHES_PER_MERGE + 1;
      pieces =
          shuffle(pieces, merges, piece -> piece.sketch() % merges).mapPartitions(partials::merge);
    }
    return pieces;
  }

  private static JavaRDD<byte[]> shuffle(
      JavaRDD<byte[]> pieces, int partitions, Function<Piece, Integer> partitionOf) {
    return pieces
        .keyBy(encoded -> partitionOf.call(Piece.decode(encoded)))
        .partitionBy(new HashPartitioner(partitions))
        .values();
  }

  /** Puts the pieces of the last sketch together on the driver. Its first piece tells its size. */
  private static <T extends Sketch> T fetch(
      JavaRDD<byte[]> pieces, int maxSize, Workspace<T> workspace) throws IOException {
    if (pieces.getNumPartitions() == 0) {
      return workspace.create();
    }
    JavaRDD<byte[]> parts =
        fetchesFor(maxSize) == 1
            ? pieces
            : shuffle(pieces, fetchesFor(maxSize), piece -> piece.offset() / BYTES_PER_FETCH);
    Piece first = null;
    for (int part = 0; first == null || part < fetchesFor(first.size()); part++) {
      for (byte[] encoded : parts.collectPartitions(new int[] {part})[0]) {
        Piece piece = Piece.decode(encoded);
        first = first == null ? piece : first;
        requireSameSketch(piece.size() == first.size() && piece.checksum() == first.checksum());
        workspace.receive(piece);
      }
    }
    requireSameSketch(first.checksum() == Piece.checksumOf(workspace.bytes()));
    return workspace.open();
  }

  private static int fetchesFor(int size) {
    return (size - 1) / BYTES_PER_FETCH + 1;
  }

  /** If an executor is lost between two fetches, Spark computes the sketch again. */
  private static void requireSameSketch(boolean same) {
    if (!same) {
      throw new IllegalStateException(
          "Spark computed the sketch again while it was being fetched, and the data had changed; run the build again");
    }
  }
}
