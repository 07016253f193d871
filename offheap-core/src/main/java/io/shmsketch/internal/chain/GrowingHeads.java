package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.Chains.NONE;
import static io.shmsketch.internal.chain.GrowingShape.LEVEL_SHIFT;
import static io.shmsketch.internal.chain.Segments.ADDRESS_BITS;
import static io.shmsketch.internal.chain.Segments.ADDRESS_MASK;

import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;

/**
 * The heads of a growing table. Each head has four <em>children</em> in the next level, among which
 * its keys divide. A new level starts as zeros, and nothing is rehashed or moved. Instead, the
 * first add that needs a child <em>splits</em> the parent:
 *
 * <ol>
 *   <li>It seals the parent by CAS. An adder that still knows only the old level now fails its CAS,
 *       so it cannot add a key that the child would miss.
 *   <li>It sets each child by CAS from zero to the newest record of the sealed chain that belongs
 *       there. Links never change, so the children share the older part of that chain.
 * </ol>
 *
 * Racers work out the same children, so anyone can finish a split. Until then, a reader that finds
 * a child unset uses the parent.
 *
 * <p>A head also has <em>hints</em>, a 16-bit Bloom filter of the keys that belong to it. They
 * spare about 19 in 20 absent keys the walk, and with it a cache miss.
 */
final class GrowingHeads {
  /** Tells a head that is set, even to no record, from one that is not. */
  private static final long SET = 1L << 62;

  private final Segments segments;
  private final GrowingRecords records;
  private final GrowingShape shape;
  private final long firstCount;

  /** The newest level that this handle has met. It is immutable, so threads may race to set it. */
  private Level known;

  /** Where one level's heads are. */
  record Level(Memory memory, long base, long count, long setBit) {
    long offsetOf(long hash) {
      return base + Hashes.reduce(hash, count) * Long.BYTES;
    }

    /**
     * Returns whether a head is set and not sealed. Such a head leads to all of its keys even if
     * there is a newer level, so most calls need not read which level is the newest.
     */
    boolean isOpen(long head) {
      return (head & (Chains.SEALED | setBit)) == setBit;
    }
  }

  GrowingHeads(Segments segments, GrowingRecords records, GrowingShape shape) {
    this.segments = segments;
    this.records = records;
    this.shape = shape;
    this.firstCount = shape.heads(0);
    this.known = level(0);
  }

  Level known() {
    return known;
  }

  /** Returns the number of the newest level, and makes that the known one. */
  int newestLevel() {
    int level = segments.level();
    if (known.count() != count(level)) {
      known = level(level);
    }
    return level;
  }

  private Level level(int level) {
    Extent segment = segmentOf(level);
    return new Level(
        segment.memory(), offsetOf(segment, level, 0), count(level), level == 0 ? 0 : SET);
  }

  long count(int level) {
    return firstCount << (LEVEL_SHIFT * level);
  }

  long indexOf(long hash, int level) {
    return Hashes.reduce(hash, count(level));
  }

  long get(int level, long index) {
    Extent segment = segmentOf(level);
    return segment.memory().getVolatile(offsetOf(segment, level, index));
  }

  boolean compareAndSet(int level, long index, long expected, long head) {
    Extent segment = segmentOf(level);
    return segment.memory().compareAndSet(offsetOf(segment, level, index), expected, head);
  }

  long seal(int level, long index) {
    Extent segment = segmentOf(level);
    return Chains.seal(segment.memory(), offsetOf(segment, level, index));
  }

  /** Returns a head or, if it is not set, its nearest ancestor that is. */
  long effective(int level, long index) {
    long head = get(level, index);
    while (!isSet(head, level)) {
      index >>>= LEVEL_SHIFT;
      head = get(--level, index);
    }
    return head;
  }

  static boolean isSet(long head, int level) {
    return (head & SET) != 0 || level == 0;
  }

  /** Returns the record from which to search for a hash, or none if the hints rule it out. */
  static long firstCandidate(long head, long hash) {
    long hint = hintOf(hash);
    return (head & hint) == hint ? newest(head) : NONE;
  }

  static long newest(long head) {
    return head & ADDRESS_MASK;
  }

  /** Returns what a head becomes when a record with this hash is put in front of its chain. */
  static long with(long head, long record, long hash) {
    return (head & ~ADDRESS_MASK) | SET | hintOf(hash) | record;
  }

  /** Makes sure that a head above level 0 is set, unless the table is frozen. */
  void splitParentOf(int level, long index) {
    long parentIndex = index >>> LEVEL_SHIFT;
    if (level > 1 && get(level - 1, parentIndex) == 0) {
      splitParentOf(level - 1, parentIndex);
    }
    long parent = seal(level - 1, parentIndex);
    if (!isSet(parent, level - 1)) {
      throw Chains.sealedError(segments.isFrozen());
    }
    for (int i = 0; i < 1 << LEVEL_SHIFT; i++) {
      long child = parentIndex << LEVEL_SHIFT | i;
      compareAndSet(level, child, 0, inherited(parent, level, child));
    }
  }

  private long inherited(long parent, int level, long child) {
    long head = SET;
    long mark = NONE;
    for (long at = newest(parent), step = 1; at != NONE; at = records.older(at), step++) {
      mark = Chains.checkForCircle(mark, at, step);
      long hash = records.hash(at);
      if (indexOf(hash, level) == child) {
        head = with(head, newest(head) == NONE ? at : newest(head), hash);
      }
    }
    return head;
  }

  /** The index comes from the hash's high bits, so the hint uses its low ones. */
  private static long hintOf(long hash) {
    return (1L << (hash & 15) | 1L << (hash >>> 4 & 15)) << ADDRESS_BITS;
  }

  private Extent segmentOf(int level) {
    return segments.get(GrowingShape.firstSegmentOf(level));
  }

  private long offsetOf(Extent segment, int level, long index) {
    return segment.base() + shape.headsOffset(level) + index * Long.BYTES;
  }
}
