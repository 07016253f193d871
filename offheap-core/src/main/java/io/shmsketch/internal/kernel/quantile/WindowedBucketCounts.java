package io.shmsketch.internal.kernel.quantile;

import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.window.SharedClock.Alignment;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowClock.Move;
import java.util.List;

/**
 * A counter for each bucket and slice of time, as the cells of a {@link Window}. Recording a value
 * is one CAS, so a killed writer has recorded it or has not.
 *
 * @param counters as in {@link BucketCounts}
 */
public record WindowedBucketCounts(Window window, BucketScale scale, int counters) {
  /** A pass over a huge sketch can outlast every slice, so it is not repeated for ever. */
  private static final int MAX_PASSES = 3;

  public void add(int bucket, long count) {
    long epoch = window.forUpdateUnordered();
    addIn(epoch, bucket, count);
    while (window.hasExpired(epoch)) { // The writer was stopped for a whole window.
      epoch = window.recorded();
      addIn(epoch, bucket, count);
    }
  }

  private void addIn(long epoch, int bucket, long count) {
    window.combine(bucket, epoch, WindowedBucketCounts::plusOrRefuse, count);
  }

  private static long plusOrRefuse(long held, long count) {
    if (count > Window.MAX_CONTENT - held) {
      throw full();
    }
    return held + count;
  }

  private static UpdateRefusedException full() {
    return new UpdateRefusedException(
        "a bucket holds at most %d values in one slice; use more slices or a shorter window"
            .formatted(Window.MAX_CONTENT));
  }

  /**
   * Reads the live slices. If the window moves meanwhile, writers may reuse the words of the oldest
   * slice before the pass reaches them. That slice would then have its low buckets without its high
   * ones, so the pass is repeated, and as a last resort the slice is left out whole.
   */
  public void read(Reading reading) {
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      long epoch = window.forQuery();
      readAt(epoch, reading.needsSlices || pass == MAX_PASSES - 1, reading);
      if (!window.movedFrom(epoch)) {
        return;
      }
    }
    reading.keepFrom(window.oldestSlice(window.recorded()));
  }

  private void readAt(long epoch, boolean bySlice, Reading reading) {
    reading.clear();
    readBuckets(0, scale.zero(), epoch, bySlice, reading);
    readBucket(scale.zero(), counters > scale.buckets(), epoch, reading);
    readBuckets(scale.zero() + 1, scale.buckets(), epoch, bySlice, reading);
  }

  /** Most buckets have never had a value, and those are passed over quickly. */
  private void readBuckets(int from, int to, long epoch, boolean bySlice, Reading reading) {
    for (long bucket = from; (bucket = window.nextWritten(bucket, to)) < to; bucket++) {
      if (bySlice) {
        readBucket((int) bucket, false, epoch, reading);
      } else {
        reading.append((int) bucket, 0, window.sum(bucket, epoch));
      }
    }
  }

  private void readBucket(int bucket, boolean withUnderRange, long epoch, Reading reading) {
    long oldest = window.oldestSlice(epoch);
    int slot = Window.slotOf(epoch);
    for (int step = 0; step < window.ring(); step++) {
      slot = slot + 1 == window.ring() ? 0 : slot + 1;
      long underRange = withUnderRange ? window.content(scale.buckets(), slot, epoch) : 0;
      reading.append(bucket, oldest + step, window.content(bucket, slot, epoch) + underRange);
    }
  }

  public long underRange() {
    long epoch = window.forQuery();
    return counters > scale.buckets() ? window.sum(scale.buckets(), epoch) : 0;
  }

  /** Adds the counts of another window, each at its own age, after checking that all fit. */
  public void merge(WindowedBucketCounts source) {
    Alignment plan = window.align(source.window);
    List<Move> moves = window.moves(plan, plan.time());
    for (int counter = 0; counter < source.counters; counter++) {
      long previous = -1;
      long count = 0;
      for (Move move : moves) { // Several in a row may go to one slice.
        count = move.to() == previous ? count : window.contentIn(own(counter), move.to());
        count = plusOrRefuse(count, source.window.contentIn(counter, move.from()));
        previous = move.to();
      }
    }
    moves = window.beginMerge(plan);
    for (int counter = 0; counter < source.counters; counter++) {
      for (Move move : moves) {
        addIn(move.to(), own(counter), source.window.contentIn(counter, move.from()));
      }
    }
  }

  private int own(int counter) {
    return counter < counters ? counter : scale.zero();
  }
}
