package io.shmsketch.spark;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.Sketch;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.quantile.DistributionSketch;
import java.util.Iterator;
import org.agrona.concurrent.EpochClock;
import org.agrona.concurrent.SystemEpochClock;
import org.apache.spark.sql.Row;

/**
 * Puts rows into a sketch. A row is a key if the sketch is a map, then a value, and then on event
 * time its milliseconds, which never fall. It has no null, and its text is bytes.
 */
final class Rows {
  private static final int BATCH_KEYS = 4096;
  private static final int BATCH_BYTES = 16 << 20;

  /** A view of a map keeps a handle for each key on the heap, so it serves only so many rows. */
  private static final int ROWS_PER_VIEW = 1 << 17;

  private final Iterator<Row> rows;
  private final boolean onEventTime;
  private final EpochClock clock;
  private long eventTime;

  private Rows(Iterator<Row> rows, boolean onEventTime) {
    this.rows = rows;
    this.onEventTime = onEventTime;
    this.clock = onEventTime ? () -> eventTime : SystemEpochClock.INSTANCE;
  }

  static void addAll(Iterator<Row> rows, Sketch sketch) {
    Rows source = new Rows(rows, sketch.spec().isOnEventTime());
    if (sketch instanceof SketchMap<?> map) {
      source.addByKey(map);
    } else {
      source.addInBatches(sketch.withClock(source.clock));
    }
  }

  /** A batch has one time, so a row of another begins the next. */
  private void addInBatches(Sketch sketch) {
    KeyBatch batch = new KeyBatch();
    while (rows.hasNext()) {
      Row row = rows.next();
      boolean large = batch.array().length > BATCH_BYTES;
      if (batch.size() == BATCH_KEYS || large || timeOf(row) != eventTime) {
        flush(batch, sketch);
        batch = large ? new KeyBatch() : batch;
        eventTime = timeOf(row);
      }
      add(row.get(0), batch, sketch);
    }
    flush(batch, sketch);
  }

  private void addByKey(SketchMap<?> map) {
    KeyBatch one = new KeyBatch();
    while (rows.hasNext()) {
      SketchMap<?> view = map.withClock(clock);
      for (int i = 0; i < ROWS_PER_VIEW && rows.hasNext(); i++) {
        Row row = rows.next();
        eventTime = timeOf(row);
        Object key = row.get(0);
        Sketch sketch =
            key instanceof Number number
                ? view.getOrCreate(number.longValue())
                : view.getOrCreate((byte[]) key);
        add(row.get(1), one, sketch);
        flush(one, sketch);
      }
    }
  }

  private long timeOf(Row row) {
    return onEventTime ? row.getLong(row.size() - 1) : 0;
  }

  /** Records a number at once, and keeps a key for the next flush. */
  private static void add(Object value, KeyBatch batch, Sketch sketch) {
    if (sketch instanceof DistributionSketch values) {
      values.record(((Number) value).doubleValue());
    } else if (value instanceof Number number) {
      batch.add(number.longValue());
    } else {
      batch.add((byte[]) value);
    }
  }

  private static void flush(KeyBatch batch, Sketch sketch) {
    if (sketch instanceof WindowedBloomFilter filter) {
      // A repeat must extend a key's life, or the result would depend on how the rows were split.
      for (int i = 0; i < batch.size(); i++) {
        filter.touch(batch.array(), batch.offset(i), batch.length(i));
      }
    } else if (batch.size() > 0) {
      ((KeySink) sketch).addAll(batch);
    }
    batch.clear();
  }
}
