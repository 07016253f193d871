package io.shmsketch.spark;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.Sketch;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.DistributionSketch;
import java.util.Iterator;
import org.apache.spark.sql.Row;

/**
 * Puts rows into a sketch. A row is a value, after a key if the sketch is a map, and has no null.
 */
final class Rows {
  private static final int BATCH_KEYS = 4096;
  private static final int BATCH_BYTES = 16 << 20;

  /** A view of a map keeps a handle for each key on the heap, so it serves only so many rows. */
  private static final int ROWS_PER_VIEW = 1 << 17;

  private Rows() {}

  static void addAll(Iterator<Row> rows, Sketch sketch) {
    if (sketch instanceof SketchMap<?> map) {
      addByKey(rows, map);
    } else if (sketch instanceof KeySink sink) {
      addInBatches(rows, sink);
    } else {
      rows.forEachRemaining(row -> record(row.get(0), (DistributionSketch) sketch));
    }
  }

  private static void addInBatches(Iterator<Row> rows, KeySink sink) {
    KeyBatch batch = new KeyBatch();
    while (rows.hasNext()) {
      append(rows.next().get(0), batch);
      if (batch.size() == BATCH_KEYS || batch.array().length > BATCH_BYTES || !rows.hasNext()) {
        sink.addAll(batch);
        batch = new KeyBatch();
      }
    }
  }

  private static void addByKey(Iterator<Row> rows, SketchMap<?> map) {
    KeyBatch one = new KeyBatch();
    while (rows.hasNext()) {
      SketchMap<?> view = map.withClock(System::currentTimeMillis);
      for (int i = 0; i < ROWS_PER_VIEW && rows.hasNext(); i++) {
        Row row = rows.next();
        one.clear();
        append(row.get(0), one);
        Sketch sketch = view.getOrCreate(one.array(), one.offset(0), one.length(0));
        if (sketch instanceof KeySink sink) {
          one.clear();
          sink.addAll(append(row.get(1), one));
        } else {
          record(row.get(1), (DistributionSketch) sketch);
        }
      }
    }
  }

  private static KeyBatch append(Object key, KeyBatch batch) {
    if (key instanceof Number number) {
      return batch.add(number.longValue());
    }
    return key instanceof String text ? batch.add(text) : batch.add((byte[]) key);
  }

  private static void record(Object value, DistributionSketch sketch) {
    sketch.record(((Number) value).doubleValue());
  }
}
