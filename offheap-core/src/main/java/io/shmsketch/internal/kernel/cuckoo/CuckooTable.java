package io.shmsketch.internal.kernel.cuckoo;

import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Lanes;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;

/**
 * The cuckoo filter algorithm. A key is stored as a 16-bit <em>fingerprint</em>, in one of two
 * <em>buckets</em>. A bucket is a word of four slots, with 0 for a free one. The buckets form equal
 * <em>segments</em>, and both of a key's buckets are in one, so that {@link CuckooCopy} can work on
 * a segment at a time. Here a segment is named by the offset of its first bucket, and a bucket by
 * its index in the segment.
 *
 * <p>When both buckets are full, an add makes room by moving other fingerprints to their other
 * buckets, and a lookup must not miss one on its way. Of a fingerprint's two buckets, call the one
 * with the smaller index low and the other high. The table starts with an array of <em>move
 * counters</em>, of which each fingerprint picks one. A move takes these steps:
 *
 * <ol>
 *   <li>CAS a copy into the other bucket. A kill from here on leaves one surplus copy, which must
 *       stay, since nobody can tell it from a second key's.
 *   <li>If it is going from high to low, increment its move counter.
 *   <li>CAS one copy out of the source. If a remove got there first, remove the new copy in its
 *       place.
 * </ol>
 *
 * <p>A lookup reads the counter, then low, then high, each ordered before the next. Only a move
 * from high to low can pass it unseen, and that changes the counter, so a miss counts only if the
 * counter is the same afterwards. A retry means that somebody else made progress.
 *
 * @param buckets the number of buckets in each segment
 */
public record CuckooTable(Memory memory, long base, long segments, int buckets) {
  static final int MOVE_COUNTERS = 512;
  static final int SEARCH_DEPTH = 5;

  private static final int COUNTER_BYTES = MOVE_COUNTERS * Long.BYTES;
  private static final int FINGERPRINTS = 0xFFFF;
  private static final int MAX_ROUNDS = 256;
  private static final long FREE = 0;

  /** Returns the size of a table with so many buckets in all. */
  public static long bytes(long totalBuckets) {
    return COUNTER_BYTES + totalBuckets * Long.BYTES;
  }

  /** Returns the false-positive rate when a share of the slots is in use. */
  public static double rate(double fill) {
    return -Math.expm1(2 * Lanes.COUNT * fill * Math.log1p(-1.0 / FINGERPRINTS));
  }

  public boolean contains(long hash) {
    return contains(segment(hash), bucket(hash), fingerprint(hash));
  }

  /** Counts the copies of a key's fingerprint, with the reads of a lookup. */
  public int count(long hash) {
    long segment = segment(hash);
    int bucket = bucket(hash);
    int fingerprint = fingerprint(hash);
    int other = other(bucket, fingerprint);
    while (true) {
      long before = moves(counterOf(fingerprint));
      long low = memory.getVolatile(offset(segment, Math.min(bucket, other)));
      long high = memory.getVolatile(offset(segment, Math.max(bucket, other)));
      if (moves(counterOf(fingerprint)) == before) {
        return Long.bitCount(Lanes.equalTo(low, fingerprint))
            + Long.bitCount(Lanes.equalTo(high, fingerprint));
      }
    }
  }

  /** Returns false, having lost nothing, if there is no room. */
  public boolean add(long hash) {
    return add(segment(hash), bucket(hash), fingerprint(hash), SEARCH_DEPTH);
  }

  public boolean remove(long hash) {
    return remove(segment(hash), bucket(hash), fingerprint(hash));
  }

  /** Returns whether copies of this key fill both of its buckets. */
  public boolean isFullOf(long hash) {
    long segment = segment(hash);
    int bucket = bucket(hash);
    int fingerprint = fingerprint(hash);
    long first = Lanes.equalTo(memory.getVolatile(offset(segment, bucket)), fingerprint);
    long second =
        Lanes.equalTo(memory.getVolatile(offset(segment, other(bucket, fingerprint))), fingerprint);
    return Long.bitCount(first & second) == Lanes.COUNT;
  }

  /** Counts the fingerprints in the table's first buckets. */
  public long fingerprintsIn(long firstBuckets) {
    memory.requireOpen();
    long free = 0;
    for (long bucket = 0; bucket < firstBuckets; bucket++) {
      free +=
          Long.bitCount(Lanes.equalTo(memory.getPlain(segmentAt(0) + bucket * Long.BYTES), FREE));
    }
    return firstBuckets * Lanes.COUNT - free;
  }

  /** Fills zeroed memory that nobody else can see yet with a copy, while writers go on. */
  public void copyTo(Memory target, long targetBase) {
    new CuckooCopy(this, new CuckooTable(target, targetBase, segments, buckets)).run();
  }

  /** From the low 24 bits, which do not choose the bucket. Never 0. */
  private static int fingerprint(long hash) {
    return (int) (((hash & 0xFF_FFFF) * FINGERPRINTS) >>> 24) + 1;
  }

  long segmentAt(long number) {
    return base + COUNTER_BYTES + number * buckets * Long.BYTES;
  }

  private long segment(long hash) {
    return segmentAt(Hashes.reduce(hash, segments));
  }

  /** The product's low word is what is left of the hash once it has chosen a segment. */
  private int bucket(long hash) {
    return (int) ((((hash * segments) >>> Integer.SIZE) * buckets) >>> Integer.SIZE);
  }

  /** The two indices sum to an odd number modulo an even one, so they differ. */
  private int other(int bucket, int fingerprint) {
    int sum =
        (int) ((Integer.toUnsignedLong(fingerprint * 0x9E3779B1) * buckets) >>> Integer.SIZE) | 1;
    int other = sum - bucket;
    return other + (buckets & (other >> 31));
  }

  static long offset(long segment, int bucket) {
    return segment + (long) bucket * Long.BYTES;
  }

  static int counterOf(int fingerprint) {
    return fingerprint & (MOVE_COUNTERS - 1);
  }

  long moves(int counter) {
    return memory.getVolatile(counterAt(counter));
  }

  private long counterAt(int counter) {
    return offset(base, counter);
  }

  private boolean contains(long segment, int bucket, int fingerprint) {
    int other = other(bucket, fingerprint);
    long low = offset(segment, Math.min(bucket, other));
    long high = offset(segment, Math.max(bucket, other));
    long counter = counterAt(counterOf(fingerprint));
    Memory memory = this.memory;
    // A hit needs no retry, but testing for one would mispredict.
    while (true) {
      long before = memory.getVolatile(counter);
      long lowWord = memory.getVolatile(low);
      long highWord = memory.getVolatile(high);
      if (memory.getPlain(counter) == before) {
        return Lanes.eitherHolds(lowWord, highWord, fingerprint);
      }
    }
  }

  /**
   * Makes each of a lookup's four reads for the whole group, so that the group shares the fences.
   */
  public void containsGroup(KeyGroups group, boolean[] answers) {
    long[] words = locate(group);
    long[] hashes = group.hashes();
    int size = group.size();
    for (int read = 0; read < 3; read++) {
      memory.gather(words, read * size, (read + 1) * size);
      VarHandle.acquireFence();
    }
    for (int i = 0; i < size; i++) {
      int fingerprint = (int) words[3 * size + i];
      answers[group.start() + i] =
          Lanes.eitherHolds(words[size + i], words[2 * size + i], fingerprint);
      if (memory.getPlain(counterAt(counterOf(fingerprint))) != words[i]) {
        answers[group.start() + i] = contains(segment(hashes[i]), bucket(hashes[i]), fingerprint);
      }
    }
  }

  public void prefetch(KeyGroups group) {
    if (!Memory.fitsCache(bytes(segments * buckets))) {
      memory.gather(locate(group), group.size(), 3 * group.size());
    }
  }

  /**
   * Returns the offsets of the group's counters, of its low and its high buckets, and its
   * fingerprints.
   */
  private long[] locate(KeyGroups group) {
    long[] words = group.scratch();
    long[] hashes = group.hashes();
    int size = group.size();
    for (int i = 0; i < size; i++) {
      int fingerprint = fingerprint(hashes[i]);
      long segment = segment(hashes[i]);
      int bucket = bucket(hashes[i]);
      int other = other(bucket, fingerprint);
      words[i] = counterAt(counterOf(fingerprint));
      words[size + i] = offset(segment, Math.min(bucket, other));
      words[2 * size + i] = offset(segment, Math.max(bucket, other));
      words[3 * size + i] = fingerprint;
    }
    return words;
  }

  private boolean remove(long segment, int bucket, int fingerprint) {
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
    for (int round = 0; ; ) {
      long word = memory.getPlain(offset(segment, bucket));
      long otherWord = memory.getPlain(offset(segment, other));
      long free = Lanes.equalTo(word, FREE);
      long otherFree = Lanes.equalTo(otherWord, FREE);
      if ((free | otherFree) != 0) {
        // The emptier saves later moves. Lanes fill from the lowest, so it has the greater mask.
        long useOther = ((free >>> 1) - (otherFree >>> 1)) >> 63;
        long seen = word ^ ((word ^ otherWord) & useOther);
        int lane = Lanes.first(free ^ ((free ^ otherFree) & useOther));
        long emptier = offset(segment, bucket ^ ((bucket ^ other) & (int) useOther));
        long filled = Lanes.with(seen, lane, fingerprint);
        if (memory.seat() != null) { // Filling a free slot hides nothing from a reader.
          memory.putAlone(emptier, filled);
          return true;
        }
        if (memory.compareAndSetAtomically(emptier, seen, filled)) {
          return true;
        }
      } else if (++round == MAX_ROUNDS || !makeRoomInEither(segment, bucket, other, maxDepth)) {
        return false;
      }
    }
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
      memory.getAndAdd(counterAt(counterOf(fingerprint)), 1);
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
