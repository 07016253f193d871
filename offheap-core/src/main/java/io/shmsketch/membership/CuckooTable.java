package io.shmsketch.membership;

import io.shmsketch.internal.Hashes;
import io.shmsketch.internal.Lanes;
import io.shmsketch.internal.Memory;

/**
 * The cuckoo algorithm. A fingerprint lives in one of two buckets of a segment: call the one with
 * the smaller index low and the other high. To move it,
 *
 * <ol>
 *   <li>CAS a copy into the other bucket. A kill from here on leaves one surplus copy, which must
 *       stay: nobody can tell it from a second key's;
 *   <li>if it is going from high to low, increment its move counter;
 *   <li>CAS one copy out of the source. If a remove got there first, remove the new copy in its
 *       place.
 * </ol>
 *
 * <p>A lookup reads the counter, then low, then high. Only a move from high to low can pass it
 * unseen, and that changes the counter, so a miss counts only if the counter is the same
 * afterwards. Reading the key's own bucket first would miss keys even without moves. Every read is
 * volatile, because the order matters. A retry means that somebody else made progress.
 *
 * <p>A segment is named by the offset of its first bucket, and a bucket by its index in the
 * segment.
 */
record CuckooTable(Memory memory, long segments, int buckets) {
  static final int SEARCH_DEPTH = 5;

  private static final int MAX_ROUNDS = 256;
  private static final long FREE = 0;

  CuckooTable(Memory memory, CuckooLayout layout) {
    this(memory, layout.segments(), layout.bucketsPerSegment());
  }

  /** From the low 24 bits, which do not choose the bucket. Never 0. */
  static int fingerprint(long hash) {
    return (int) (((hash & 0xFF_FFFF) * CuckooLayout.FINGERPRINTS) >>> 24) + 1;
  }

  long segmentAt(long number) {
    return CuckooLayout.BUCKETS_OFFSET + number * buckets * Long.BYTES;
  }

  long segment(long hash) {
    return segmentAt(Hashes.reduce(hash, segments));
  }

  /** The product's low word is what is left of the hash once it has chosen a segment. */
  int bucket(long hash) {
    return (int) ((((hash * segments) >>> Integer.SIZE) * buckets) >>> Integer.SIZE);
  }

  /** The two indices sum to an odd number modulo an even one, so they differ. */
  int other(int bucket, int fingerprint) {
    int sum =
        (int) ((Integer.toUnsignedLong(fingerprint * 0x9E3779B1) * buckets) >>> Integer.SIZE) | 1;
    int other = sum - bucket;
    return other + (buckets & (other >> 31));
  }

  static long offset(long segment, int bucket) {
    return segment + (long) bucket * Long.BYTES;
  }

  static int counterOf(int fingerprint) {
    return fingerprint & (CuckooLayout.MOVE_COUNTERS - 1);
  }

  long moves(int counter) {
    return memory.getVolatile(offset(CuckooLayout.COUNTERS_OFFSET, counter));
  }

  boolean contains(long segment, int bucket, int fingerprint) {
    int other = other(bucket, fingerprint);
    long low = offset(segment, Math.min(bucket, other));
    long high = offset(segment, Math.max(bucket, other));
    long before;
    long found;
    do {
      before = moves(counterOf(fingerprint));
      found = Lanes.equalTo(memory.getVolatile(low), fingerprint);
      found |= Lanes.equalTo(memory.getVolatile(high), fingerprint);
    } while (moves(counterOf(fingerprint))
        != before); // a hit needs no retry, but testing for one would mispredict
    return found != 0;
  }

  boolean remove(long segment, int bucket, int fingerprint) {
    int other = other(bucket, fingerprint);
    long low = offset(segment, Math.min(bucket, other));
    long high = offset(segment, Math.max(bucket, other));
    while (true) {
      long before = moves(counterOf(fingerprint));
      if (swap(low, fingerprint, FREE) || swap(high, fingerprint, FREE)) {
        return true;
      }
      if (moves(counterOf(fingerprint)) == before) {
        return false;
      }
    }
  }

  /** Returns false if no free slot is within {@code maxDepth} moves. */
  boolean add(long segment, int bucket, int fingerprint, int maxDepth) {
    int other = other(bucket, fingerprint);
    for (int round = 0; round < MAX_ROUNDS; round++) {
      int room = Long.bitCount(freeSlots(segment, bucket));
      int otherRoom = Long.bitCount(freeSlots(segment, other));
      if (room + otherRoom == 0) {
        if (!makeRoomInEither(segment, bucket, other, maxDepth)) {
          return false;
        }
      } else {
        int emptier = bucket ^ ((bucket ^ other) & ((room - otherRoom) >> 31)); // saves later moves
        if (swap(offset(segment, emptier), FREE, fingerprint)) {
          return true;
        }
      }
    }
    return false;
  }

  boolean holdsOnly(long segment, int bucket, int fingerprint) {
    long first = Lanes.equalTo(memory.getVolatile(offset(segment, bucket)), fingerprint);
    long second =
        Lanes.equalTo(memory.getVolatile(offset(segment, other(bucket, fingerprint))), fingerprint);
    return Long.bitCount(first & second) == Lanes.COUNT;
  }

  private boolean makeRoomInEither(long segment, int bucket, int other, int maxDepth) {
    for (int depth = 1; depth <= maxDepth; depth++) {
      if (makeRoom(segment, bucket, other, depth) || makeRoom(segment, other, bucket, depth)) {
        return true;
      }
    }
    return (freeSlots(segment, bucket) | freeSlots(segment, other)) != 0;
  }

  /**
   * Looks, without writing, for a free slot {@code depth} moves from a bucket, and moves from there
   * backwards, so that no fingerprint is ever out of the table. Returns whether it found one. The
   * plan may be stale by then, which only costs the caller another round.
   */
  private boolean makeRoom(long segment, int bucket, int cameFrom, int depth) {
    long word = memory.getPlain(offset(segment, bucket));
    for (int lane = 0; lane < Lanes.COUNT; lane++) {
      int fingerprint = (int) Lanes.get(word, lane);
      if (fingerprint == FREE) {
        return true;
      }
      int next = other(bucket, fingerprint);
      if (next != cameFrom
          && (depth == 1
              ? freeSlots(segment, next) != 0
              : makeRoom(segment, next, bucket, depth - 1))) {
        move(segment, bucket, next, fingerprint);
        return true;
      }
    }
    return false;
  }

  private void move(long segment, int from, int to, int fingerprint) {
    if (!swap(offset(segment, to), FREE, fingerprint)) {
      return;
    }
    if (to < from) {
      memory.getAndAdd(offset(CuckooLayout.COUNTERS_OFFSET, counterOf(fingerprint)), 1);
    }
    if (!swap(offset(segment, from), fingerprint, FREE)) {
      remove(segment, from, fingerprint);
    }
  }

  private long freeSlots(long segment, int bucket) {
    return Lanes.equalTo(memory.getPlain(offset(segment, bucket)), FREE);
  }

  /** Replaces one slot's value, unless no slot of the bucket has it. */
  private boolean swap(long bucket, long expected, long value) {
    while (true) {
      long seen = memory.getVolatile(bucket);
      long match = Lanes.equalTo(seen, expected);
      if (match == 0) {
        return false;
      }
      if (memory.compareAndSet(bucket, seen, Lanes.with(seen, Lanes.first(match), value))) {
        return true;
      }
    }
  }
}
