package io.shmsketch.internal.table;

import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;

/** Measures a run of buckets, and may drop their expired entries. Borrow it, and close it. */
final class Sweep extends Scratch {
  private static final ScratchPool<Sweep> POOL = new ScratchPool<>(Sweep::new);

  private final Bucket bucket = new Bucket();

  // What the last run found.
  long liveBytes;
  long deadBytes;

  private Sweep() {}

  static Sweep borrow() {
    return POOL.borrow();
  }

  /** Returns the mean load of the live entries in so many random buckets of a level. */
  double load(Table table, Heads.Level level, int buckets) {
    long time = table.time.recorded();
    double count = 0;
    for (int i = 0; i < buckets; i++) {
      bucket.read(table, level.hashOf(table.dice.below(level.count())));
      bucket.dropExpired(time);
      // A bucket that has not been split yet stands for several.
      count += Math.scalb((double) table.loadOf(bucket.entries, level), bucket.bits - level.bits());
    }
    return count / buckets;
  }

  /** Splits those of so many buckets, from an index on, that a level has yet to take over. */
  void split(Table table, Heads.Level level, long from, int buckets) {
    for (long index = from; index < from + buckets; index++) {
      if (level.get(level.hashOf(index)) == 0) { // A new handle finds most of them split already.
        bucket.read(table, level.hashOf(index));
        if (bucket.isFrozen() || bucket.bits < level.bits()) {
          bucket.split(table);
        }
      }
    }
  }

  /** Measures so many buckets from an index on, and drops what had expired by a time if told to. */
  void run(Table table, long from, long buckets, long time, boolean drop) {
    liveBytes = 0;
    deadBytes = 0;
    for (long index = from; index < from + buckets; index++) {
      bucket.read(table, table.heads.known.hashOf(index));
      long dead = bucket.isAtHome() ? 0 : measure(table, time); // A home takes none of the spans.
      if (dead > 0 && drop) {
        bucket.dropExpired(time);
        dead = !bucket.isFrozen() && bucket.replace(table) ? dead : 0;
      }
      deadBytes += dead;
    }
  }

  /** Adds the bucket's live bytes to the total, and returns its dead ones. */
  private long measure(Table table, long time) {
    Entries entries = bucket.entries;
    long dead = 0;
    for (int at = 0; at < entries.length; at = entries.after(at)) {
      int bytes = entries.after(at) - at;
      if (entries.isOutside(at)) { // If this is garbage, it only misleads one decision.
        bytes += Math.max(0, table.blocks.read(entries.outsideBlock(at), entries.bytes, 0));
      }
      if (entries.deadline(at) <= time) {
        dead += bytes;
      } else {
        liveBytes += bytes;
      }
    }
    return dead;
  }
}
