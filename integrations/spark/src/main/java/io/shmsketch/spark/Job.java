package io.shmsketch.spark;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import java.io.IOException;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The work of the driver. Each task fills a sketch of its own, and rounds of further tasks merge
 * those until one is left, which the driver fetches.
 */
final class Job {
  private static final int SKETCHES_PER_MERGE = 8;

  /** The driver fetches this much with one job, far below {@code spark.driver.maxResultSize}. */
  private static final int BYTES_PER_FETCH = 32 << 20;

  private Job() {}

  /** Builds the sketch of some {@link Rows} in a workspace, and opens it there. */
  static <T extends Sketch> T run(Dataset<Row> rows, SketchSpec<T> spec, Workspace<T> workspace)
      throws IOException {
    int maxSize = Workspace.grows(spec) ? Workspace.MAX_BYTES : (int) spec.sizeInBytes();
    return fetch(compute(rows, spec), maxSize, workspace);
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
