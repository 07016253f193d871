package io.shmsketch.keyed;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFullException;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.table.Segments;
import io.shmsketch.internal.table.Segments.Segment;
import io.shmsketch.internal.table.Table;
import java.util.List;
import java.util.Objects;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the {@linkplain Region regions} of a map, and finds one for a new key. They lie in the
 * root and in the segments that the table leaves to its owner.
 *
 * <p>Regions that were never used go first, counted by one shared word. When only an eighth are
 * left, a creator tries some old ones at random, and has the file grow only if none is vacant. So
 * no list of free regions is kept, and a kill cannot lose one.
 */
final class Regions {
  /** The count of the regions that have been handed out has two cache lines to itself. */
  static final int CONTROL_BYTES = 2 * BitUtil.CACHE_LINE_LENGTH;

  /** With this many tries, a map stops growing once about a quarter of its regions are vacant. */
  private static final int TRIES = 64;

  /** Before a key is refused, so many more regions are tried. */
  private static final int LAST_TRIES = 1024;

  private final Table table;
  private final Memory root;
  private final long counter;
  private final long regionBytes;

  /** It is immutable, so threads may race to set it. */
  private Area newest;

  /** The regions from one number up to another, which lie in the root or in one segment. */
  private record Area(
      Memory memory, long base, long first, long end, int segments, @Nullable Area previous) {
    long offsetOf(long number, long regionBytes) {
      return base + (number - first) * regionBytes;
    }
  }

  /** Takes a region if it is vacant at a time. */
  interface Taker {
    boolean take(Region region, long now);
  }

  Regions(Table table, Memory root, long body, SketchMapLayout<?> layout) {
    this.table = table;
    this.root = root;
    this.counter = body + layout.shape().ownerOffset();
    this.newest = new Area(root, counter + CONTROL_BYTES, 0, layout.firstRegions(), 0, null);
    this.regionBytes = layout.regionBytes();
  }

  /** Returns a number above that of every region that has been used. */
  long count() {
    long count = root.getVolatile(counter);
    if (count < 0 || count > room(table.segments.all())) {
      throw damaged();
    }
    return count;
  }

  long room() {
    return room(table.segments.all());
  }

  private long room(List<Segment> segments) {
    return newest(segments).end;
  }

  Region get(long number) {
    Area area = areaOf(number);
    return new Region(number, area.memory, area.offsetOf(number, regionBytes));
  }

  /** Returns the lease of a region, and makes no garbage. */
  long leaseOf(long number) {
    Area area = areaOf(number);
    return area.memory.getVolatile(area.offsetOf(number, regionBytes));
  }

  private Area areaOf(long number) {
    Area area = number < newest.end ? newest : newest(table.segments.all());
    if (number >= area.end) {
      throw damaged();
    }
    while (number < area.first) { // Each area is an eighth of the file, so few are passed.
      area = Objects.requireNonNull(area.previous);
    }
    return area;
  }

  private Area newest(List<Segment> segments) {
    Area area = newest;
    for (int i = area.segments; i < segments.size(); i++) {
      Extent extent = segments.get(i).extent();
      long regions =
          segments.get(i).kind() == Segments.Kind.OWNER ? extent.bytes() / regionBytes : 0;
      area = new Area(extent.memory(), extent.base(), area.end, area.end + regions, i + 1, area);
      newest = area;
    }
    return area;
  }

  /**
   * Offers regions to a caller until it takes one, and returns that.
   *
   * @throws SketchFullException if none is vacant and the map cannot grow
   */
  Region offer(Taker taker, long now) {
    while (true) {
      List<Segment> seen = table.segments.all();
      long room = room(seen);
      long count = count();
      if (count >= room - room / 8) {
        Region old = offerOld(taker, now, count, TRIES);
        if (old == null && !grow(seen, count >= room) && count >= room) {
          old = offerOld(taker, now, count, LAST_TRIES);
          if (old == null) {
            throw new SketchFullException(table.room.whyFull());
          }
        }
        if (old != null) {
          return old;
        }
      }
      if (count < room && root.compareAndSet(counter, count, count + 1)) {
        Region fresh = get(count);
        if (taker.take(fresh, now)) {
          return fresh;
        }
      }
    }
  }

  private @Nullable Region offerOld(Taker taker, long now, long count, int tries) {
    for (int i = 0; i < Math.min(tries, count); i++) {
      Region region = get(count <= tries ? i : table.dice.below(count));
      if (taker.take(region, now)) {
        return region;
      }
    }
    return null;
  }

  /** Returns the next region of a copy that is being filled. */
  Region append() {
    long count = count();
    while (count == room()) {
      if (!grow(table.segments.all(), true)) {
        throw new SketchFullException(table.room.whyFull());
      }
    }
    root.putPlain(counter, count + 1);
    return get(count);
  }

  /**
   * Adds regions now, unless a quarter have never been used. Returns false if there can be none.
   */
  boolean prepare() {
    List<Segment> seen = table.segments.all();
    return 4 * count() < 3 * room(seen) ? canGrow() : grow(seen, true);
  }

  boolean canGrow() {
    Segments segments = table.segments;
    return segments.roomAfter(segments.all(), false) >= regionBytes && !segments.isUnfinished();
  }

  private boolean grow(List<Segment> seen, boolean urgent) {
    long bytes = (table.segments.step(seen) / regionBytes + 1) * regionBytes;
    return table.room.grower.grow(seen, Segments.Kind.OWNER, regionBytes, bytes, urgent);
  }

  private static SketchDamagedException damaged() {
    return new SketchDamagedException("it refers to a sketch past its end");
  }
}
