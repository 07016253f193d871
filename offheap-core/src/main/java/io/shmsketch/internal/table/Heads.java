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
 * The words that say what each bucket holds. A <em>head</em> has its <em>content</em>, which is the
 * address of a block or the plan of a {@linkplain Homes home}, and a version that rises whenever
 * that changes. One bit says that a writer <em>holds</em> the home, and one that the bucket is
 * <em>frozen</em> to be split.
 *
 * <p>The high half of a hash chooses one of the first heads. A table gains buckets by adding a
 * <em>level</em> with twice the heads, chosen by one more of the hash's low bits. They start as
 * zero, which means <em>unset</em>. So each head has two <em>children</em>, and stands in for them
 * until it is split.
 *
 * <p>The version has 26 bits. A writer that is stopped just before its CAS is fooled only if the
 * bucket changes an exact multiple of 67 million times meanwhile, and ends with the same content.
 */
final class Heads {
  static final long FROZEN = 1L << 63;
  static final long HELD = 1L << 62;

  // Neither of these is a plan, or a block's address. The first keeps a set head from being zero.
  static final long EMPTY = Spans.FIRST_ADDRESS;
  static final long SPLIT = EMPTY + Blocks.UNITS_PER_SPAN;

  static final int MAX_BITS = Integer.SIZE;

  private static final long VERSION = ~(FROZEN | HELD | ADDRESS_MASK);

  /**
   * One array of heads.
   *
   * @param first how many heads the first level has
   * @param bits how many low bits of a hash it uses
   * @param spacing the bytes from one head to the next
   */
  record Level(Memory memory, long base, long first, int bits, int spacing) {
    boolean hasHomes() {
      return spacing > Long.BYTES;
    }

    long count() {
      return first << bits;
    }

    long offsetOf(long hash) {
      return base + (firstIndexOf(hash, first) + first * (hash & ((1L << bits) - 1))) * spacing;
    }

    /** Returns a hash that leads to a head, counting them from 0 and round again. */
    long hashOf(long index) {
      return (((index % first << Integer.SIZE) + first - 1) / first) << Integer.SIZE
          | (index / first & ((1L << bits) - 1));
    }

    long get(long hash) {
      return memory.getVolatile(offsetOf(hash));
    }

    boolean compareAndSet(long hash, long expected, long head) {
      return memory.compareAndSet(offsetOf(hash), expected, head);
    }
  }

  private final Segments segments;

  // A level is immutable, so threads may race to set these. One that is behind is only slower.
  private final @Nullable Level[] levels;
  Level known; // the newest that this handle has met

  Heads(Memory root, long body, TableShape shape, Segments segments) {
    this.segments = segments;
    this.known = new Level(root, body + shape.headsOffset(), shape.buckets(), 0, shape.homeBytes());
    this.levels = new Level[shape.grows() ? MAX_BITS + 1 : 1];
    levels[0] = known;
  }

  static long firstIndexOf(long hash, long heads) {
    return ((hash >>> Integer.SIZE) * heads) >>> Integer.SIZE;
  }

  static long contentOf(long head) {
    return head & ADDRESS_MASK;
  }

  static boolean isAtHome(long head) {
    return contentOf(head) < Spans.FIRST_ADDRESS;
  }

  /** Returns the head that follows one, with other content. Whoever held the home still does. */
  static long next(long head, long content) {
    return (head & HELD) | ((head + (1L << ADDRESS_BITS)) & VERSION) | content;
  }

  /** Returns a level that must exist, as one does whose parent has a frozen head. */
  Level level(int bits) {
    Level level = bits < levels.length ? levels[bits] : null;
    if (level != null) {
      return level;
    }
    if (newest().bits < bits) {
      throw new SketchDamagedException("a bucket is frozen for no reason");
    }
    return level(bits);
  }

  Level newest() {
    long first = known.first;
    int bits = 0;
    List<Segment> all = segments.all();
    for (int i = 0; i < all.size(); i++) { // An iterator would be garbage.
      Extent extent = all.get(i).extent();
      if (all.get(i).kind() == Segments.Kind.HEADS) {
        if (++bits == levels.length || extent.bytes() / Long.BYTES < first << bits) {
          throw new SketchDamagedException("a level is too short for its heads");
        }
        if (levels[bits] == null) {
          levels[bits] = new Level(extent.memory(), extent.base(), first, bits, Long.BYTES);
        }
      }
    }
    Level newest = Objects.requireNonNull(levels[bits]);
    if (known.bits < newest.bits) {
      known = newest;
    }
    return newest;
  }

  /** Makes every update fail that has already read its head. */
  void raiseVersions() {
    for (int bits = newest().bits; bits >= 0; bits--) {
      Level level = level(bits);
      for (long index = 0; index < level.count(); index++) {
        long at = level.base + index * level.spacing;
        long head;
        do {
          head = level.memory.getVolatile(at);
        } while ((head > 0 || (head == 0 && bits == 0))
            && !level.memory.compareAndSetAtomically(at, head, next(head, contentOf(head))));
      }
    }
  }
}
