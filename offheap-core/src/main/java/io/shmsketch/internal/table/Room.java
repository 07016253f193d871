package io.shmsketch.internal.table;

import io.shmsketch.Health;
import io.shmsketch.SketchFullException;
import io.shmsketch.internal.table.Segments.Kind;
import io.shmsketch.internal.table.Segments.Segment;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Decides when a table drops expired entries, when it grows, and when it refuses a key.
 *
 * <p>A shared count of the space in use would be contended, and wrong after a kill. So each thread
 * has a <em>budget</em> of bytes that it may add, and when that is spent it samples how full the
 * spans are. The budget is a small part of what was free, so it shrinks as they fill.
 *
 * <p>Only updates that add bytes come here. They are refused while some space is still free, and
 * that reserve lets every key that is held be updated and removed.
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

  /** So many threads can spend their budgets at once before they reach the reserve. */
  private static final int BUDGETS = 16;

  private static final long MAX_BUDGET = 1 << 18;
  private static final int SWEPT_BUCKETS = 256;

  // The mean number of entries at which the buckets double. That gives up the homes, so it waits.
  private static final int MAX_LOAD = 4;
  private static final int MAX_LOAD_AT_HOME = 7;

  // An add to a bucket that has so many entries more has the load measured. With the second number
  // of entries it doubles the buckets at once, and with the third of bytes it is refused.
  private static final int SUSPECT_EXCESS = 8;
  private static final int OVERLONG_BUCKET = 32;
  private static final int MAX_BUCKET_BYTES = 1 << 20;

  private final Segments segments;
  private final Heads heads;
  private final Blocks blocks;
  private final Grower grower;
  private final Stripes budgets;

  // These only spare work, so threads share them without order.
  private long nextToSweep = ThreadLocalRandom.current().nextLong() >>> Byte.SIZE;
  private long sweptInVainAt;
  private boolean wasFull;

  Room(TableShape shape, Segments segments, Heads heads, Blocks blocks) {
    this.segments = segments;
    this.heads = heads;
    this.blocks = blocks;
    this.grower = new Grower(segments);
    this.budgets = new Stripes(shape, 1);
  }

  public Grower grower() {
    return grower;
  }

  /** Lets an update add so many bytes to a bucket, or throws {@link SketchFullException}. */
  void admit(Table table, Entries bucket, int bytes, boolean newKey) {
    long left = budgets.get(0) - bytes - Blocks.UNIT_BYTES;
    budgets.set(0, left >= 0 ? left : review(table, bytes, newKey));
    if (newKey && bucket.count() >= maxLoad(heads.known()) + SUSPECT_EXCESS) {
      reviewLoad(table, bucket);
    }
  }

  private static int maxLoad(Heads.Level level) {
    return level.spacing() > Long.BYTES ? MAX_LOAD_AT_HOME : MAX_LOAD;
  }

  /** Makes room for so many bytes if need be, and returns the next budget. */
  private long review(Table table, int bytes, boolean newKey) {
    heads.newest(); // This is how a handle learns that others have doubled the buckets.
    while (true) {
      Spans spans = blocks.spans();
      double total = (double) spans.count * Blocks.SPAN_ROOM;
      // In a tiny table, the reserve must be more than a share to hold a bucket's copy.
      double extra = (bytes + Blocks.SPAN_ROOM / 2.0) / total;
      double fill = blocks.fill(SMALL_SAMPLE) + extra;
      if (fill > AMPLE && !(fill > FULL ? wasFull : grower.isBusy())) {
        fill = blocks.fill(LARGE_SAMPLE) + extra;
      }
      wasFull = false;
      long budget = Math.min(MAX_BUDGET, (long) ((FULL - fill) * total / BUDGETS));
      if (fill <= AMPLE || (fill <= FULL && grower.isBusy())) {
        return budget;
      }
      try (Sweep sweep = sweep(table)) {
        // Growing is cheaper than sweeping, unless much of the table is dead.
        boolean sweepingPays = sweep.deadBytes > sweep.liveBytes / 2;
        if (sweepingPays || !growSpans(spans, bytes, fill > FULL)) {
          if (fill <= FULL) {
            return Math.min(budget, Math.max(sweep.deadBytes, budget / 4));
          }
          if (sweep.deadBytes >= bytes || (!newKey && fill <= BRIM) || grower.isFilling()) {
            return 0;
          }
          if (sweep.deadBytes == 0) {
            wasFull = true;
            throw new SketchFullException(whyFull());
          }
        }
      }
      if (fill <= FULL) {
        return budget;
      }
    }
  }

  /** Drops the expired entries of the next few buckets. */
  private Sweep sweep(Table table) {
    long time = table.time().recorded() == 0 ? 0 : table.time().forUpdate(table.clock());
    long buckets = time == sweptInVainAt ? 0 : Math.min(SWEPT_BUCKETS, heads.known().count());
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

  /** Returns a new block with the first bytes of an array, or none if there are no bytes. */
  long write(byte[] source, int length) {
    long block = blocks.write(source, length);
    while (block == Blocks.NONE && length > 0) {
      if (!growSpans(blocks.spans(), length, true)) {
        throw new SketchFullException(whyFull());
      }
      block = blocks.write(source, length);
    }
    return block;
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
    if (segments.roomAfter(segments.all(), false) >= Blocks.SPAN_BYTES
        && !segments.isUnfinished()) {
      return Health.OK;
    }
    try (Sweep sweep = Sweep.borrow()) {
      sweep.run(table, 0, Math.min(SWEPT_BUCKETS, heads.newest().count()), table.now(), false);
      double live = (double) sweep.liveBytes / Math.max(1, sweep.liveBytes + sweep.deadBytes);
      double reserve = 0.5 / blocks.spans().count;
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
    if (failure != null || segments.isUnfinished()) {
      String cause = failure == null ? "" : " (" + failure.getMessage() + ")";
      return "the table is full, and there is no space left to grow it" + cause + held;
    }
    return "the table is full, at its size limit of " + segments.sizeLimit() + " bytes" + held;
  }
}
