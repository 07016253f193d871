package io.shmsketch.spark;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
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
  private static final int BATCH_KEYS = 4096;
  private static final int BATCH_BYTES = 16 << 20;

  private final byte[] encodedSpec;
  private final int size;

  PartialSketches(SketchSpec<?> spec) {
    this.encodedSpec = spec.toByteArray();
    this.size = Math.toIntExact(spec.sizeInBytes());
  }

  Iterator<byte[]> fill(Iterator<Row> rows) throws IOException {
    ByteBuffer memory = memoryForTask();
    try (KeySink sketch = (KeySink) SketchSpec.fromBytes(encodedSpec).format(memory)) {
      KeyBatch batch = new KeyBatch();
      while (rows.hasNext()) {
        Object key = rows.next().get(0);
        if (key instanceof Number number) {
          batch.add(number.longValue());
        } else if (key instanceof String text) {
          batch.add(text);
        } else if (key instanceof byte[] bytes) {
          batch.add(bytes);
        }
        if (batch.size() == BATCH_KEYS || batch.array().length > BATCH_BYTES || !rows.hasNext()) {
          sketch.addAll(batch);
          batch = new KeyBatch();
        }
      }
    }
    return Piece.cut(TaskContext.getPartitionId(), memory);
  }

  /** Merges in order of number, so that a retried task makes the same sketch again. */
  Iterator<byte[]> merge(Iterator<byte[]> pieces) throws IOException {
    NavigableMap<Integer, ByteBuffer> sketches = new TreeMap<>();
    while (pieces.hasNext()) {
      Piece piece = Piece.decode(pieces.next());
      if (!sketches.containsKey(piece.sketch())) {
        sketches.put(piece.sketch(), memoryForTask());
      }
      piece.copyInto(sketches.get(piece.sketch()));
    }
    SketchSpec<?> spec = SketchSpec.fromBytes(encodedSpec);
    ByteBuffer first = Objects.requireNonNull(sketches.pollFirstEntry()).getValue();
    try (Mergeable merged = (Mergeable) spec.attach(first)) {
      for (ByteBuffer memory : sketches.values()) {
        try (Sketch other = spec.attach(memory)) {
          merged.merge(other);
        }
      }
    }
    return Piece.cut(TaskContext.getPartitionId(), first);
  }

  /** Spark reads the pieces after the method has returned, so memory lasts until the task ends. */
  private ByteBuffer memoryForTask() throws IOException {
    ScratchFile file = new ScratchFile(size);
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> file.close());
    return file.buffer();
  }
}
