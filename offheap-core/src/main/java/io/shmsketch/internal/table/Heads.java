package io.shmsketch.internal.table;

import static io.shmsketch.internal.table.Spans.ADDRESS_BITS;
import static io.shmsketch.internal.table.Spans.ADDRESS_MASK;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.table.Segments.Segment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The words that name each bucket's block. A <em>head</em> has the block's address, a version that
 * rises with every change, and a bit that says that the bucket is <em>frozen</em> to be split.
 *
 * <p>The low bits of a hash choose a head. A table gains buckets by adding a <em>level</em> with
 * twice the heads, all zero, which means <em>unset</em>. Each head then has two <em>children</em>,
 * and stands in for them until it is split.
 *
 * <p>The version has 27 bits. A writer that is stopped just before its CAS is fooled only if the
 * bucket changes an exact multiple of 134 million times meanwhile, and ends in the same block.
 */
final class Heads {
  static final long FROZEN = 1L << 63;

  // Neither of these can be the address of a block. The first keeps a set head from being zero.
  static final long EMPTY = Blocks.UNITS_PER_SPAN;
  static final long SPLIT = 2 * Blocks.UNITS_PER_SPAN;

  private static final int MAX_BITS = 37;

  /** One array of heads, for so many bits of a hash. */
  record Level(Memory memory, long base, int bits) {
    long count() {
      return 1L << bits;
    }

    long offsetOf(long hash) {
      return base + (hash & (count() - 1)) * Long.BYTES;
    }

    long get(long hash) {
      return memory.getVolatile(offsetOf(hash));
    }

    boolean compareAndSet(long hash, long expected, long head) {
      return memory.compareAndSet(offsetOf(hash), expected, head);
    }
  }

  final int firstBits;
  private final Segments segments;

  // A level is immutable, so threads may race to set these. One that is behind is only slower.
  private final @Nullable Level[] levels;
  private Level known;

  Heads(Memory root, long body, TableShape shape, Segments segments) {
    this.firstBits = shape.bits();
    this.segments = segments;
    this.known = new Level(root, body + shape.headsOffset(), firstBits);
    this.levels = new Level[shape.grows() ? MAX_BITS + 1 - firstBits : 1];
    levels[0] = known;
  }

  static long blockOf(long head) {
    return head & ADDRESS_MASK;
  }

  /** Returns the head that follows one, and names another block. */
  static long next(long head, long block) {
    long version = (head + (1L << ADDRESS_BITS)) & ~(FROZEN | ADDRESS_MASK);
    return version | (block == Blocks.NONE ? EMPTY : block);
  }

  /** Returns the newest level that this handle has met. */
  Level known() {
    return known;
  }

  /** Returns a level that must exist, as one does whose parent has a frozen head. */
  Level level(int bits) {
    Level level = bits - firstBits < levels.length ? levels[bits - firstBits] : null;
    if (level != null) {
      return level;
    }
    if (newest().bits < bits) {
      throw new SketchDamagedException("a bucket is frozen for no reason");
    }
    return level(bits);
  }

  Level newest() {
    int index = 0;
    List<Segment> all = segments.all();
    for (int i = 0; i < all.size(); i++) { // An iterator would be garbage.
      Extent extent = all.get(i).extent();
      if (all.get(i).kind() == Segments.Kind.HEADS) {
        if (++index == levels.length || extent.bytes() < (long) Long.BYTES << (firstBits + index)) {
          throw new SketchDamagedException("a level is too short for its heads");
        }
        if (levels[index] == null) {
          levels[index] = new Level(extent.memory(), extent.base(), firstBits + index);
        }
      }
    }
    Level newest = Objects.requireNonNull(levels[index]);
    if (known.bits < newest.bits) {
      known = newest;
    }
    return newest;
  }

  /**
   * Makes every update fail that has already read its head. One attempt at each head is enough,
   * since a change by anybody else does the same.
   */
  void raiseVersions() {
    for (int bits = newest().bits; bits >= firstBits; bits--) {
      Level level = level(bits);
      for (long index = 0; index < level.count(); index++) {
        long head = level.get(index);
        if (head > 0 || (head == 0 && bits == firstBits)) {
          long raised = next(head, blockOf(head));
          level.memory.compareAndSetAtomically(level.offsetOf(index), head, raised);
        }
      }
    }
  }
}
