package io.shmsketch.spark;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Iterator;
import org.apache.spark.sql.Row;
import org.apache.spark.storage.StorageUtils;

/**
 * What executors do. Sketches travel as byte arrays, and take direct memory only within a call,
 * which frees it: an executor's heap may not be collected for a long time.
 */
final class Partials implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int BATCH = 4096;

  private final byte[] header;

  Partials(Spec<?> spec) {
    if (spec.sizeInBytes() > 2_000_000_000) {
      throw new IllegalArgumentException(
          "Spark can build a sketch of at most 2 GB, not " + spec.sizeInBytes() + " bytes");
    }
    this.header = new Header(spec, FileIdentity.NONE).toBytes();
  }

  byte[] of(Iterator<Row> rows) throws SketchFormatException {
    try (Scratch scratch = new Scratch()) {
      KeySink sketch = (KeySink) scratch.format();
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
        if (batch.size() == BATCH
            || batch.array().length > 16 * Sketch.MAX_KEY_BYTES
            || !rows.hasNext()) {
          sketch.addAll(batch);
          batch = new KeyBatch();
        }
      }
      return scratch.finish(sketch);
    }
  }

  byte[] merge(byte[] first, byte[] second) throws SketchFormatException {
    try (Scratch target = new Scratch();
        Scratch source = new Scratch()) {
      Mergeable merged = (Mergeable) target.load(first);
      merged.merge(source.load(second));
      return target.finish(merged);
    }
  }

  /** Direct memory for one sketch, which only this thread sees. */
  private final class Scratch implements AutoCloseable {
    private final Spec<?> spec;
    private final ByteBuffer buffer;

    Scratch() throws SketchFormatException {
      spec = Header.parse(ByteBuffer.wrap(header)).spec();
      buffer = ByteBuffer.allocateDirect((int) spec.sizeInBytes());
    }

    Sketch format() {
      return spec.format(buffer);
    }

    Sketch load(byte[] bytes) throws SketchFormatException {
      return spec.attach(buffer.put(0, bytes));
    }

    /** Closing seals the structures that another machine would otherwise take for torn. */
    byte[] finish(Sketch sketch) {
      sketch.close();
      byte[] bytes = new byte[buffer.capacity()];
      buffer.get(0, bytes);
      return bytes;
    }

    @Override
    public void close() {
      StorageUtils.dispose(buffer);
    }
  }
}
