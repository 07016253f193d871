package io.shmsketch.internal.table;

import static io.shmsketch.internal.table.Blocks.SPAN_BYTES;
import static io.shmsketch.internal.table.Blocks.UNITS_PER_SPAN;
import static io.shmsketch.internal.table.Blocks.UNIT_BYTES;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.table.Segments.Segment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The spans that a table had at one moment, and where they are in this process. They lie in
 * <em>areas</em>, which are the spans of the root and then those of each segment. An
 * <em>address</em> is an area's number above the number of a unit in that area.
 */
final class Spans {
  static final int ADDRESS_BITS = 36;
  static final long ADDRESS_MASK = (1L << ADDRESS_BITS) - 1;

  private static final int UNIT_BITS = 27;
  private static final long UNIT_MASK = (1L << UNIT_BITS) - 1;
  private static final int FIRST_AREA = 1 << (Integer.SIZE - UNIT_BITS);
  private static final int MAX_AREAS = (1 << (ADDRESS_BITS - UNIT_BITS)) - FIRST_AREA;

  /** Lower numbers are left for the plans of {@link Homes}. */
  static final long FIRST_ADDRESS = 1L << Integer.SIZE;

  static final long MAX_AREA_BYTES = (long) UNIT_BYTES << UNIT_BITS;

  /**
   * A row of spans.
   *
   * @param before how many spans the earlier areas have
   */
  record Area(Memory memory, long base, long units, long before) {
    long offsetOf(long address) {
      long unit = address & UNIT_MASK;
      return base + (unit - ((unit - 1) >> 6) - 1) * UNIT_BYTES;
    }

    /** The spans' words lie together, since at a span's distance they would evict each other. */
    long takenOffset(long address) {
      return base + (units >> 6) * Blocks.SPAN_ROOM + ((address & UNIT_MASK) >> 6) * Long.BYTES;
    }
  }

  final List<Segment> segments;
  final long count;
  private final Area[] areas;

  Spans(Memory root, long body, TableShape shape, List<Segment> segments) {
    List<Area> found = new ArrayList<>();
    long spans = addAreas(found, root, body + shape.spansOffset(), shape.spans(), 0);
    for (Segment segment : segments) {
      if (segment.kind() == Segments.Kind.SPANS) {
        var extent = segment.extent();
        spans = addAreas(found, extent.memory(), extent.base(), extent.bytes() / SPAN_BYTES, spans);
      }
    }
    if (found.size() > MAX_AREAS) {
      throw new SketchDamagedException("it has too many segments");
    }
    this.segments = segments;
    this.count = spans;
    this.areas = found.toArray(new Area[0]);
  }

  private static long addAreas(List<Area> to, Memory memory, long base, long spans, long before) {
    long most = MAX_AREA_BYTES / SPAN_BYTES;
    for (long done = 0; done < spans; done += most) {
      long units = Math.min(most, spans - done) * UNITS_PER_SPAN;
      to.add(new Area(memory, base + done * SPAN_BYTES, units, before + done));
    }
    return before + spans;
  }

  /** Returns the area of an address, or null if the address is in none of these spans. */
  @Nullable Area areaOf(long address) {
    int number = numberOf(address);
    Area area = number >= 0 && number < areas.length ? areas[number] : null;
    return area != null && (address & UNIT_MASK) < area.units ? area : null;
  }

  /** Loads the blocks at some addresses. The loads have a loop to themselves, so more overlap. */
  void gather(long[] addresses, int count) {
    int found = 0;
    for (int i = 0; i < count; i++) {
      Area area = areaOf(addresses[i]);
      if (area != null) {
        addresses[found++] = area.offsetOf(addresses[i]) << Character.SIZE | numberOf(addresses[i]);
      }
    }
    for (int i = 0; i < found; i++) {
      addresses[i] = areas[(char) addresses[i]].memory.load(addresses[i] >>> Character.SIZE);
    }
  }

  private static int numberOf(long address) {
    return (int) (address >>> UNIT_BITS) - FIRST_AREA;
  }

  /** Returns the address of a span, counting them all from 0. */
  long addressOf(long index) {
    int low = 0;
    for (int high = areas.length - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (areas[middle].before <= index) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return (long) (FIRST_AREA + low) << UNIT_BITS | (index - areas[low].before) * UNITS_PER_SPAN;
  }
}
