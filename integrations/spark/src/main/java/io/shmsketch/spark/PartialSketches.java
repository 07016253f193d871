package io.shmsketch.spark;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Row;
import org.apache.spark.util.TaskCompletionListener;

/**
 * The work of the executors. A task makes one partial sketch, either from rows or by merging other
 * partial sketches, and returns it as encoded {@link Piece}s that carry its partition's number.
 */
final class PartialSketches implements Serializable {
  private static final long serialVersionUID = 1;

  private final byte[] encodedSpec;

  PartialSketches(SketchSpec<?> spec) {
    this.encodedSpec = spec.toByteArray();
  }

  Iterator<byte[]> fill(Iterator<Row> rows) throws IOException {
    Workspace<?> workspace = workspaceForTask();
    try (Sketch sketch = workspace.create()) {
      Rows.addAll(rows, sketch);
    }
    return Piece.cut(TaskContext.getPartitionId(), workspace.bytes());
  }

  /** Merges in order of number, so that a retried task makes the same sketch again. */
  Iterator<byte[]> merge(Iterator<byte[]> pieces) throws IOException {
    NavigableMap<Integer, Workspace<?>> sketches = new TreeMap<>();
    while (pieces.hasNext()) {
      Piece piece = Piece.decode(pieces.next());
      if (!sketches.containsKey(piece.sketch())) {
        sketches.put(piece.sketch(), workspaceForTask());
      }
      sketches.get(piece.sketch()).receive(piece);
    }
    Workspace<?> first = Objects.requireNonNull(sketches.pollFirstEntry()).getValue();
    try (Mergeable merged = (Mergeable) first.open()) {
      for (Workspace<?> workspace : sketches.values()) {
        try (Sketch other = workspace.open()) {
          merged.merge(other);
        }
      }
    }
    return Piece.cut(TaskContext.getPartitionId(), first.bytes());
  }

  /** Spark reads the pieces after the method has returned, so it lasts until the task ends. */
  private Workspace<?> workspaceForTask() throws IOException {
    Workspace<?> workspace = Workspace.of(SketchSpec.fromBytes(encodedSpec));
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> workspace.close());
    return workspace;
  }
}
