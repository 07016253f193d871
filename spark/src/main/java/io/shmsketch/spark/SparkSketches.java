package io.shmsketch.spark;

import io.shmsketch.KeyType;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Builds any {@link Mergeable} sketch, of up to 2 GB, from a column, with Spark's default settings.
 *
 * <p>Each task fills a sketch of its own, and rounds of further tasks merge those until one is
 * left. No task changes shared state, so one that is retried counts once. Sketches live in files of
 * Spark's local directory and travel in small pieces, so their size does not depend on any heap.
 *
 * <p>An integer column gives {@code long} keys, a string column text, and a binary column bytes.
 * Nulls are skipped, as in SQL aggregates.
 */
public final class SparkSketches {
  private static final long MAX_SKETCH_BYTES = 2_000_000_000;
  private static final int SKETCHES_PER_MERGE = 8;

  /** The driver fetches this much with one job, far below {@code spark.driver.maxResultSize}. */
  private static final int BYTES_PER_FETCH = 32 << 20;

  private static final List<DataType> INTEGERS =
      List.of(DataTypes.LongType, DataTypes.IntegerType, DataTypes.ShortType, DataTypes.ByteType);

  private SparkSketches() {}

  /**
   * Returns the sketch of a column. It lives in a nameless file on the driver, which the garbage
   * collector frees after the sketch is closed.
   */
  public static <T extends Sketch & Mergeable> T build(
      Dataset<?> data, String column, SketchSpec<T> spec) {
    if (spec.sizeInBytes() > MAX_SKETCH_BYTES) {
      throw new IllegalArgumentException(
          "Spark can build a sketch of at most 2 GB, not " + spec.sizeInBytes() + " bytes");
    }
    Dataset<Row> keys = data.select(column);
    SketchSpec<T> declared = declareKeys(spec, column, keys.schema().fields()[0].dataType());
    PartialSketches partials = new PartialSketches(declared);
    JavaRDD<byte[]> pieces = keys.toJavaRDD().mapPartitions(partials::fill);
    while (pieces.getNumPartitions() > 1) {
      int merges = (pieces.getNumPartitions() - 1) / SKETCHES_PER_MERGE + 1;
      pieces =
          shuffle(pieces, merges, piece -> piece.sketch() % merges).mapPartitions(partials::merge);
    }
    try {
      return fetch(pieces, declared);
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

  private static JavaRDD<byte[]> shuffle(
      JavaRDD<byte[]> pieces, int partitions, Function<Piece, Integer> partitionOf) {
    return pieces
        .keyBy(encoded -> partitionOf.call(Piece.decode(encoded)))
        .partitionBy(new HashPartitioner(partitions))
        .values();
  }

  /** Puts the pieces of the last sketch together on the driver. */
  private static <T extends Sketch> T fetch(JavaRDD<byte[]> pieces, SketchSpec<T> spec)
      throws IOException {
    int size = (int) spec.sizeInBytes();
    ByteBuffer memory = new ScratchFile(size).buffer();
    if (pieces.getNumPartitions() == 0) {
      return spec.format(memory);
    }
    int fetches = (size - 1) / BYTES_PER_FETCH + 1;
    Iterator<byte[]> fetched =
        (fetches == 1
                ? pieces
                : shuffle(pieces, fetches, piece -> piece.offset() / BYTES_PER_FETCH))
            .toLocalIterator();
    Set<Integer> checksums = new HashSet<>();
    while (fetched.hasNext()) {
      Piece piece = Piece.decode(fetched.next());
      piece.copyInto(memory);
      checksums.add(piece.checksum());
    }
    // If an executor is lost between two fetches, Spark computes the sketch again.
    if (!checksums.equals(Set.of(Piece.checksumOf(memory)))) {
      throw new IllegalStateException(
          "Spark computed the sketch again while it was being fetched, and the data had changed; run the build again");
    }
    return spec.attach(memory);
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
