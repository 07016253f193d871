package io.shmsketch.internal.table;

import io.shmsketch.Health;
import io.shmsketch.SketchFullException;
import io.shmsketch.internal.table.Segments.Kind;
import io.shmsketch.internal.table.Segments.Segment;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides when a table drops expired entries, when it grows, and when it refuses a key.
 *
 * <p>Now and then, as the {@link Gauge} says, a writer <em>reviews</em> how full the spans are. The
 * reviews are a small part of the free space apart, so they come closer as the spans fill.
 *
 * <p>Only updates that add bytes come here. They are refused while some space is still free, and
 * that <em>reserve</em> lets every key that is held be updated and removed. It is a share of the
 * spans, and room for the longest copy that an update has made.
 */
public final class Room {
  // How full the spans are when the table grows in the background, when it must grow or else
  // refuse new keys, and when it also refuses to lengthen a value.
  private static final double AMPLE = 0.80;
  private static final double FULL = 0.90;
  private static final double BRIM = 0.95;

  /** A small sample only raises a suspicion, which a large one confirms. */
  private static final int SMALL_SAMPLE = 64;

  static final int LARGE_SAMPLE = 1024;

  /** The chance that so many intervals pass with no review is one in nine million. */
  private static final int INTERVALS_TO_FULL = 16;

  private static final int SPLITS_PER_ADD = 3;
  private static final int SWEPT_BUCKETS = 256;

  /** If all the space went to the longest values, a sweep would still meet so many of them. */
  private static final int SWEPT_VALUES = 16;

  /** How long an update waits for other writers to give back the reserve. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long MAX_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  // The mean load at which the buckets double. It is higher with homes, which doubling gives up.
  private static final int MAX_LOAD = 4;
  private static final int MAX_LOAD_AT_HOME = 14;

  // An add to a bucket that has so many entries more has the load measured. With the second number
  // of entries it doubles the buckets at once, and with the third of bytes it is refused.
  private static final int SUSPECT_EXCESS = 8;
  private static final int OVERLONG_BUCKET = 32;
  private static final int MAX_BUCKET_BYTES = 1 << 20;

  private final Segments segments;
  private final Heads heads;
  private final Blocks blocks;
  public final Grower grower;
  private final Gauge gauge;

  // These only spare work, so threads share them without order.
  private long nextToSweep = ThreadLocalRandom.current().nextLong() >>> Byte.SIZE;
  private long sweptInVainAt;
  private long splitUpTo;
  private boolean wasFull;

  Room(Gauge gauge, Segments segments, Heads heads, Blocks blocks) {
    this.segments = segments;
    this.heads = heads;
    this.blocks = blocks;
    this.grower = new Grower(segments);
    this.gauge = gauge;
  }

  /**
   * Lets an update add so many bytes to a bucket, or throws {@link SketchFullException}.
   *
   * @param outside the length of the key and value if they will lie outside the bucket, or else 0
   */
  void admit(Table table, Entries bucket, int bytes, int outside, boolean newKey) {
    long interval = gauge.interval();
    int written = bucket.length + outside;
    if (Gauge.isDue(interval, bytes + Blocks.UNIT_BYTES, table.dice) || written > gauge.longest()) {
      long next = 0;
      try {
        next = review(table, bytes, written, newKey);
      } finally {
        gauge.setInterval(interval, next);
      }
      gauge.raiseLongest(written);
    }
    if (newKey && table.loadOf(bucket, heads.known) >= maxLoad(heads.known) + SUSPECT_EXCESS) {
      reviewLoad(table, bucket);
    }
    // A bucket that has not been split costs each reader a further miss, so adds go through them.
    Heads.Level level = heads.known;
    if (newKey && level.bits() > 1 && splitUpTo < level.count() && interval >= Blocks.SPAN_BYTES) {
      long from = Math.max(splitUpTo, level.count() / 2);
      splitUpTo = from + SPLITS_PER_ADD;
      try (Sweep sweep = Sweep.borrow()) {
        sweep.split(table, level, from, SPLITS_PER_ADD);
      }
    }
  }

  private static int maxLoad(Heads.Level level) {
    return level.hasHomes() ? MAX_LOAD_AT_HOME : MAX_LOAD;
  }

  /** Makes room for so many bytes if need be, and returns the interval to the next review. */
  private long review(Table table, int bytes, int written, boolean newKey) {
    heads.newest(); // This is how a handle learns that others have doubled the buckets.
    long copy = roomToCopy(Math.max(written, gauge.longest()));
    long needed = bytes + copy - roomToCopy(gauge.longest());
    // The copy of a table that was full must not pass the size limit just to be as full again.
    double full = grower.filling ? BRIM : FULL;
    while (!table.isRetired()) { // Then nothing can be swept, and the update will fail anyway.
      Spans spans = blocks.spans();
      double total = (double) spans.count * Blocks.SPAN_ROOM;
      double fill = sampleFill((bytes + copy) / total);
      long interval = (long) ((full - fill) * total / INTERVALS_TO_FULL);
      if (fill <= AMPLE || (fill <= full && grower.isBusy())) {
        return interval;
      }
      try (Sweep sweep = sweep(table)) {
        // Growing is cheaper than sweeping, unless much of the table is dead.
        boolean sweepingPays = sweep.deadBytes > sweep.liveBytes / 2;
        if (sweepingPays || !growSpans(spans, bytes, fill > full)) {
          if (fill <= full) {
            return Math.min(interval, Math.max(sweep.deadBytes, interval / 4));
          }
          if (sweep.deadBytes >= needed || (!newKey && fill <= BRIM) || grower.filling) {
            return 0;
          }
          if (sweep.deadBytes == 0) {
            wasFull = true;
            throw new SketchFullException(whyFull());
          }
        }
      }
      if (fill <= full) {
        return interval;
      }
    }
    return 0;
  }

  /** Returns the space for an update that writes so many bytes, or for a few short ones at once. */
  private static long roomToCopy(long bytes) {
    return Math.max(Blocks.SPAN_ROOM / 2, Blocks.mostBytes(bytes));
  }

  /** Returns how full the spans would be with a share more. A small sample may only agree. */
  private double sampleFill(double extra) {
    double fill = blocks.fill(SMALL_SAMPLE) + extra;
    boolean agrees = wasFull ? fill > FULL : fill <= (grower.isBusy() ? FULL : AMPLE);
    wasFull = false;
    return agrees ? fill : blocks.fill(LARGE_SAMPLE) + extra;
  }

  /** Returns how many buckets are a fair sample of what takes the space. */
  private long bucketsToSweep() {
    long count = heads.newest().count();
    double share = (double) gauge.longest() / blocks.spans().count / Blocks.SPAN_ROOM;
    return Math.min(count, Math.max(SWEPT_BUCKETS, (long) (SWEPT_VALUES * share * count)));
  }

  /** Drops the expired entries of the next few buckets. */
  private Sweep sweep(Table table) {
    long time = table.time.recorded() == 0 ? 0 : table.time.forUpdate(table.clock);
    long buckets = time == sweptInVainAt ? 0 : bucketsToSweep();
    Sweep sweep = Sweep.borrow();
    try {
      sweep.run(table, nextToSweep, buckets, time, true);
    } catch (Throwable e) {
      sweep.close();
      throw e;
    }
    nextToSweep += buckets;
    sweptInVainAt = sweep.deadBytes == 0 ? time : 0;
    return sweep;
  }

  private boolean growSpans(Spans spans, int bytes, boolean urgent) {
    long step = Math.max(segments.step(spans.segments), 2L * bytes + Blocks.SPAN_BYTES);
    long whole = Math.min(step, Spans.MAX_AREA_BYTES) & -Blocks.SPAN_BYTES;
    return grower.grow(spans.segments, Kind.SPANS, Blocks.SPAN_BYTES, whole, urgent);
  }

  /** Doubles the buckets if they are long on average, and not just this one by chance. */
  private void reviewLoad(Table table, Entries bucket) {
    List<Segment> seen = segments.all();
    Heads.Level level = heads.newest();
    long bytes = 2 * level.count() * Long.BYTES;
    boolean urgent = bucket.count() >= OVERLONG_BUCKET;
    if (urgent || (!grower.isBusy() && segments.roomAfter(seen, true) >= bytes)) {
      try (Sweep sweep = Sweep.borrow()) {
        if (sweep.load(table, level, SMALL_SAMPLE) > maxLoad(level)) {
          grower.grow(seen, Kind.HEADS, bytes, bytes, urgent);
        }
      }
    }
    if (bucket.length > MAX_BUCKET_BYTES) {
      throw new SketchFullException("too many keys have hashes like this one's; use a secret seed");
    }
  }

  /** Returns a new block with the first bytes of an array, of which there is at least one. */
  long write(byte[] source, int length) {
    long block = blocks.write(source, length);
    while (block == Blocks.NONE) {
      if (!growSpans(blocks.spans(), length, true)) {
        throw new SketchFullException(whyFull());
      }
      block = blocks.write(source, length);
    }
    return block;
  }

  /**
   * Pauses a writer that found no room to {@link #write}, and that holds no block now. The reserve
   * has room for one copy of the longest value, so writers that each make one must take turns. One
   * that is stopped or killed does not give its copy back, so in the end the update is refused.
   */
  void awaitTurn(Lookup entry, SketchFullException noRoom) {
    if (grower.filling || entry.pausedNanos > PATIENCE_NANOS) {
      entry.pausedNanos = 0;
      throw noRoom;
    }
    long pause = ThreadLocalRandom.current().nextLong(MAX_PAUSE_NANOS);
    entry.pausedNanos += pause;
    LockSupport.parkNanos(pause);
  }

  /** Starts or ends the filling of a copy, which leaves no advice behind. */
  void setFilling(boolean filling, Dice dice) {
    dice.setRepeatable(filling);
    grower.filling = filling;
    gauge.setInterval(gauge.interval(), 0);
  }

  /** Adds the next segment now if it would soon be needed. Returns false if there can be none. */
  public boolean prepare() {
    Spans spans = blocks.spans();
    return fill() > AMPLE * AMPLE
        ? growSpans(spans, 0, true)
        : segments.roomAfter(spans.segments, false) >= Blocks.SPAN_BYTES;
  }

  /** Returns about what share of the spans is taken. */
  public double fill() {
    return blocks.fill(LARGE_SAMPLE);
  }

  /** Warns if live entries nearly fill a table that cannot grow. */
  Health health(Table table) {
    boolean isGrowing = grower.isBusy() && grower.failure() == null;
    if (segments.roomAfter(segments.all(), false) >= Blocks.SPAN_BYTES
        && (isGrowing || !segments.isUnfinished())) {
      return Health.OK;
    }
    try (Sweep sweep = Sweep.borrow()) {
      sweep.run(table, 0, bucketsToSweep(), table.now(), false);
      double live = 1 - (double) sweep.deadBytes / Math.max(1, sweep.liveBytes + sweep.deadBytes);
      // One more of the longest values must fit, beside the room to copy it.
      double reserve =
          (double) (gauge.longest() + roomToCopy(gauge.longest()))
              / (blocks.spans().count * Blocks.SPAN_ROOM);
      return fill() * live + reserve < (AMPLE + FULL) / 2
          ? Health.OK
          : new Health(Health.Status.WARNING, whyFull());
    }
  }

  /** Returns why new keys are refused, and the remedy. */
  public String whyFull() {
    RuntimeException failure = grower.failure();
    String held =
        "; keys that it holds still work, and new ones fit as others expire or are removed";
    if (failure != null || (!grower.isBusy() && segments.isUnfinished())) {
      String cause = failure == null ? "" : " (" + failure.getMessage() + ")";
      return "the table is full, and there is no space left to grow it" + cause + held;
    }
    return "the table is full, at its size limit of " + segments.sizeLimit() + " bytes" + held;
  }
}
