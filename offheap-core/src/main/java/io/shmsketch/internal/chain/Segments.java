package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.GrowingShape.LEVEL_OFFSET;
import static io.shmsketch.internal.chain.GrowingShape.NEXT_OFFSET;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Maps the segments of a growing table, and hands out their space in order. An <em>address</em> is
 * a segment's number above the number of a word in that segment.
 *
 * <p>When a segment is used up, anyone (1) has the next one's bytes added by {@link Growth}, (2)
 * raises the level by CAS if that segment starts one, and (3) moves the next address there by CAS.
 * Others can repeat each step, so a kill or a full disk between them loses nothing.
 */
final class Segments {
  static final int ADDRESS_BITS = 46;
  static final long ADDRESS_MASK = (1L << ADDRESS_BITS) - 1;

  private static final int WORD_BITS = 37;
  private static final long LEVEL_MASK = 0xFF;

  private final Memory root;
  private final long[] ends;
  private final long[] recordsOffsets;
  private final int maxLevel;

  /** An extent is immutable, so threads may fill this in without any ordering. */
  private final @Nullable Extent[] mapped = new Extent[1 << (ADDRESS_BITS - WORD_BITS)];

  Segments(Memory root, GrowingShape shape) {
    this.root = root;
    this.ends = shape.segmentEnds();
    this.recordsOffsets = new long[ends.length];
    for (int segment = 0; segment < ends.length; segment++) {
      recordsOffsets[segment] = shape.recordsOffset(segment);
    }
    this.maxLevel = GrowingShape.levelOf(ends.length - 1);
  }

  static long address(int segment, long offset) {
    return (long) segment << WORD_BITS | offset / Long.BYTES;
  }

  static int segmentOf(long address) {
    return (int) (address >>> WORD_BITS);
  }

  /** Returns how many bytes into its segment an address is. */
  static long offsetOf(long address) {
    return (address & ((1L << WORD_BITS) - 1)) * Long.BYTES;
  }

  /** Returns a segment that some word of the table refers to. */
  Extent get(int segment) {
    Extent extent = mapped[segment];
    return extent != null ? extent : map(segment);
  }

  long recordsOffset(int segment) {
    return recordsOffsets[segment];
  }

  /** Returns the newest level, all of whose heads exist. */
  int level() {
    long word = root.getVolatile(LEVEL_OFFSET);
    return word >= 0 && word <= maxLevel ? (int) word : frozenLevel(word);
  }

  private int frozenLevel(long word) {
    if ((word & ~LEVEL_MASK) != Chains.FROZEN || (word & LEVEL_MASK) > maxLevel) {
      throw new SketchDamagedException("an impossible level");
    }
    return (int) (word & LEVEL_MASK);
  }

  /** Makes the level final, and returns it. */
  int freezeLevel() {
    while (!isFrozen()) {
      int level = level();
      root.compareAndSet(LEVEL_OFFSET, level, Chains.FROZEN | level);
    }
    return level();
  }

  boolean isFrozen() {
    return (root.getVolatile(LEVEL_OFFSET) & ~LEVEL_MASK) == Chains.FROZEN;
  }

  /** Returns an address that is above that of every record so far. */
  long next() {
    return checked(root.getVolatile(NEXT_OFFSET));
  }

  /** Returns the address of so many zero bytes, which nobody else will write. */
  long allocate(long bytes) {
    while (true) {
      long next = next();
      int segment = segmentOf(next);
      long start = Math.max(offsetOf(next), recordsOffsets[segment]);
      if (start + bytes > get(segment).bytes()) {
        moveOn(next);
      } else if (root.compareAndSet(NEXT_OFFSET, next, address(segment, start + bytes))) {
        return address(segment, start);
      }
    }
  }

  /**
   * Takes back bytes that were never published, if they are still the last that were handed out.
   * Otherwise they stay unused until the table is compacted.
   */
  void giveBack(long address, long bytes) {
    Extent segment = get(segmentOf(address));
    for (long at = 0; at < bytes; at += Long.BYTES) {
      segment.memory().putPlain(segment.base() + offsetOf(address) + at, 0);
    }
    root.compareAndSet(NEXT_OFFSET, address + bytes / Long.BYTES, address);
  }

  private void moveOn(long next) {
    int segment = segmentOf(next) + 1;
    if (segment == ends.length) {
      throw new SketchFullException("the table has reached the size limit of 1 TiB");
    }
    create(segment);
    int level = GrowingShape.levelOf(segment);
    root.compareAndSet(LEVEL_OFFSET, level - 1, level);
    if (level() < level) {
      throw isFrozen()
          ? new SketchRetiredException()
          : new SketchDamagedException("its level is behind its records");
    }
    root.compareAndSet(NEXT_OFFSET, next, address(segment, 0));
  }

  /**
   * Maps the segments in use, and creates the next and as many more as it takes to have so many
   * bytes for records in them. Returns false if the size limit allows none.
   */
  boolean prepare(long bytes) {
    int current = segmentOf(next());
    long ahead = 0;
    for (int segment = 0; segment < ends.length && ahead <= bytes; segment++) {
      if (segment <= current || ends[segment] <= Growth.length(root)) {
        get(segment);
      } else if (!root.isReadOnly()) {
        create(segment);
      }
      ahead += segment > current ? bytesOf(segment) - recordsOffsets[segment] : 0;
    }
    return current + 1 < ends.length;
  }

  /** Returns how many segments lie within the first so many bytes of the sketch. */
  int countWithin(long length) {
    int count = 0;
    while (count < ends.length && ends[count] <= length) {
      count++;
    }
    return count;
  }

  /** Returns the bytes for records that lie below an address. */
  long recordBytesBelow(long address) {
    int last = segmentOf(address);
    long bytes = Math.max(0, offsetOf(address) - recordsOffsets[last]);
    for (int segment = 0; segment < last; segment++) {
      bytes += bytesOf(segment) - recordsOffsets[segment];
    }
    return bytes;
  }

  private void create(int segment) {
    if (ends[segment] > root.size()) { // A copy is made at its full length, and needs no more.
      mapped[segment] = Growth.extend(root, ends[segment - 1], bytesOf(segment));
    }
  }

  private Extent map(int segment) {
    if (segment >= ends.length) {
      throw new SketchDamagedException("it refers to bytes past its end");
    }
    Extent extent = Growth.extent(root, ends[segment] - bytesOf(segment), bytesOf(segment));
    mapped[segment] = extent;
    return extent;
  }

  long bytesOf(int segment) {
    return ends[segment] - (segment == 0 ? 0 : ends[segment - 1]);
  }

  private long checked(long address) {
    if (address >>> WORD_BITS >= ends.length
        || offsetOf(address) > get(segmentOf(address)).bytes()) {
      throw new SketchDamagedException("an impossible address of the next record");
    }
    return address;
  }
}
