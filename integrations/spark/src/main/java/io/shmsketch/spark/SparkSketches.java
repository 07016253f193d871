package io.shmsketch.spark;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;

/**
 * Builds any {@link Mergeable} sketch, of up to 2 GB, from a column, with Spark's default settings.
 * A {@link SketchMap} of such sketches is built from two, as by {@code GROUP BY}.
 *
 * <p>No task changes shared state, so one that is retried counts once. Sketches live in files of
 * Spark's local directory and travel in small pieces, so their size does not depend on any heap.
 * That needs a classic session, and not one of Spark Connect.
 *
 * <p>An integer column gives {@code long} keys, a string column text, and a binary column bytes. A
 * quantile sketch takes any numeric column. A row with a null in a column that is used is skipped.
 *
 * <p>A spec that is {@linkplain SketchSpec#onEventTime on event time} needs a further column, of
 * timestamps, and each row counts from its own. In any other spec a row counts from when it is
 * read.
 */
public final class SparkSketches {
  private SparkSketches() {}

  /**
   * Returns the sketch of a column. One of fixed size lives in a nameless file on the driver, which
   * the garbage collector frees after the sketch is closed. One that grows lives in direct memory,
   * so {@link #write(Dataset, String, SketchSpec, Path) write} one that is too large for that.
   */
  public static <T extends Sketch & Mergeable> T build(
      Dataset<?> data, String column, SketchSpec<T> spec) {
    return build(Input.of(data, column, spec, null));
  }

  /** As {@link #build(Dataset, String, SketchSpec)}, on event time. */
  public static <T extends Sketch & Mergeable> T build(
      Dataset<?> data, String column, SketchSpec<T> spec, String timeColumn) {
    return build(Input.of(data, column, spec, timeColumn));
  }

  /** Returns a map, in direct memory, from each key of one column to the sketch of another. */
  public static <T extends Sketch & Mergeable> SketchMap<T> build(
      Dataset<?> data, String keyColumn, String column, SketchSpec<SketchMap<T>> spec) {
    return build(Input.ofMap(data, keyColumn, column, spec, null));
  }

  /** As {@link #build(Dataset, String, String, SketchSpec)}, on event time. */
  public static <T extends Sketch & Mergeable> SketchMap<T> build(
      Dataset<?> data,
      String keyColumn,
      String column,
      SketchSpec<SketchMap<T>> spec,
      String timeColumn) {
    return build(Input.ofMap(data, keyColumn, column, spec, timeColumn));
  }

  /**
   * Atomically makes a file on the driver the sketch of a column. A host that is sent the file
   * swaps it in with {@link SketchFile#replace(Sketch)}.
   */
  public static <T extends Sketch & Mergeable> void write(
      Dataset<?> data, String column, SketchSpec<T> spec, Path file) throws IOException {
    write(Input.of(data, column, spec, null), file);
  }

  /** As {@link #write(Dataset, String, SketchSpec, Path)}, on event time. */
  public static <T extends Sketch & Mergeable> void write(
      Dataset<?> data, String column, SketchSpec<T> spec, String timeColumn, Path file)
      throws IOException {
    write(Input.of(data, column, spec, timeColumn), file);
  }

  /** As {@link #write(Dataset, String, SketchSpec, Path)}, for a map. */
  public static <T extends Sketch & Mergeable> void write(
      Dataset<?> data, String keyColumn, String column, SketchSpec<SketchMap<T>> spec, Path file)
      throws IOException {
    write(Input.ofMap(data, keyColumn, column, spec, null), file);
  }

  /** As {@link #write(Dataset, String, SketchSpec, Path)}, for a map on event time. */
  public static <T extends Sketch & Mergeable> void write(
      Dataset<?> data,
      String keyColumn,
      String column,
      SketchSpec<SketchMap<T>> spec,
      String timeColumn,
      Path file)
      throws IOException {
    write(Input.ofMap(data, keyColumn, column, spec, timeColumn), file);
  }

  private static <T extends Sketch & Mergeable> T build(Input<T> input) {
    SketchSpec<T> spec = input.spec();
    try {
      if (!Workspace.grows(spec)) {
        return Job.run(input.rows(), spec, Workspace.of(spec));
      }
      try (Workspace<T> workspace = Workspace.of(spec);
          T built = Job.run(input.rows(), spec, workspace)) {
        T copy = spec.allocateDirect(); // The workspace's file is about to be deleted.
        copy.merge(built);
        return copy;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T extends Sketch> void write(Input<T> input, Path file) throws IOException {
    try (Workspace<T> workspace = Workspace.of(input.spec());
        T built = Job.run(input.rows(), input.spec(), workspace)) {
      SketchFile.at(file).replace(built);
    }
  }
}
