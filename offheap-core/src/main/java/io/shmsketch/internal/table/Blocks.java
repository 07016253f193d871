package io.shmsketch.internal.table;

import static io.shmsketch.internal.table.Spans.ADDRESS_BITS;
import static io.shmsketch.internal.table.Spans.ADDRESS_MASK;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.table.Segments.Segment;
import io.shmsketch.internal.table.Spans.Area;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stores strings of bytes, called <em>blocks</em>, in a table's free space.
 *
 * <p>The space is cut into <em>spans</em> of 63 <em>units</em>, which are numbered from 1. Each
 * span has a word with a bit for each unit, which is set while that unit is taken. One CAS takes a
 * run of units and one addition frees it. Free units that touch are a longer run with no further
 * step, so space that small blocks gave up serves large ones.
 *
 * <p>A block is a chain of <em>pieces</em>, each a header word and some bytes in one run. Most have
 * one piece. A block gets more if it is long, or if free space is scattered, so no free unit is
 * ever useless.
 *
 * <p>Whoever takes a run owns it until freeing it or handing it on, and nobody takes it away. Plain
 * stores are therefore safe: a stopped writer holds its block and harms nobody, and a killed one
 * leaks it. A reader may meet a block that is being reused, so {@link #read} trusts nothing.
 */
final class Blocks {
  /** Stands for no block. */
  static final long NONE = 0;

  static final int UNIT_BYTES = 32;
  static final int UNITS_PER_SPAN = Long.SIZE;
  static final int SPAN_BYTES = UNITS_PER_SPAN * UNIT_BYTES;
  static final int SPAN_ROOM = SPAN_BYTES - UNIT_BYTES;

  private static final int IN_SPAN = UNITS_PER_SPAN - 1;

  // A piece's header has the address of the next piece, its own units, and the bytes that remain.
  private static final int HEADER_BYTES = Long.BYTES;
  private static final int REMAINING_SHIFT = ADDRESS_BITS + 6;

  /** A long block is content with pieces of this many units, if no longer run is at hand. */
  private static final int GOOD_UNITS = 16;

  private static final int LAST_FOUND = GOOD_UNITS;
  private static final int THREAD_GROUPS = 8;

  /** After this many spans without a run, a search accepts one of half the length. */
  private static final int PATIENCE = 8;

  /** After this many spans, a search stops guessing and goes through them all. */
  private static final int GUESSES = 6 * PATIENCE;

  private final Memory root;
  private final long body;
  private final TableShape shape;
  private final Segments segments;
  private final Dice dice;

  /**
   * Where a run of each length was last freed, and the span that a search last found, for each of a
   * few groups of threads. Threads of one group overwrite each other's, which only costs time.
   */
  private final long[] hints;

  private final int hintSpacing;

  /** It is immutable, so threads may race to set it. */
  Spans known;

  Blocks(Memory root, long body, TableShape shape, Segments segments, Dice dice) {
    this.dice = dice;
    this.root = root;
    this.body = body;
    this.shape = shape;
    this.segments = segments;
    // A table that cannot grow may be one of a million in a map, so its threads are one group.
    this.hintSpacing = shape.grows() ? 2 * LAST_FOUND : 0;
    this.hints = new long[THREAD_GROUPS * hintSpacing + LAST_FOUND + 1];
    this.known = new Spans(root, body, shape, List.of());
  }

  /** Returns whether an address can be that of a block. */
  static boolean isBlock(long address) {
    return address >= Spans.FIRST_ADDRESS && (address & IN_SPAN) != 0;
  }

  /** Returns about how much space a block of a length takes. */
  static int likelyBytes(int length) {
    return length + length / GOOD_UNITS + HEADER_BYTES + UNIT_BYTES;
  }

  /** Returns the space that a block of a length takes if each of its pieces is one unit. */
  static long mostBytes(long length) {
    return length * UNIT_BYTES / roomIn(1) + UNIT_BYTES;
  }

  /** Returns the spans that there are now. */
  Spans spans() {
    List<Segment> all = segments.all();
    Spans spans = known;
    if (spans.segments.size() != all.size()) {
      spans = new Spans(root, body, shape, all);
      known = spans;
    }
    return spans;
  }

  /**
   * Copies as much of a block as fits an array, and returns the block's whole length, or -1 if the
   * address does not lead to one. If the block is freed meanwhile, any result may be garbage.
   */
  int read(long block, byte[] target, int room) {
    int length = -1;
    int done = 0;
    for (long piece = block; ; ) {
      Area area = areaOf(piece);
      if (area == null) {
        return -1;
      }
      long at = area.offsetOf(piece);
      area.memory().use(area.memory().load(at)); // The next misses need not wait for the header.
      long header = area.memory().getPlain(at);
      int remaining = (int) (header >>> REMAINING_SHIFT);
      length = done == 0 ? remaining : length;
      if (!isInSpan(piece, unitsIn(header)) || remaining != length - done) {
        return -1;
      }
      int bytes = Math.min(Math.min(remaining, room - done), roomIn(unitsIn(header)));
      area.memory().getBytes(at + HEADER_BYTES, target, done, bytes);
      done += bytes;
      if (done == length || done == room) {
        return length;
      }
      piece = header & ADDRESS_MASK;
    }
  }

  /** Starts the cache miss for the word through which a block would be freed. */
  void prefetch(long block) {
    Area area = known.areaOf(block);
    if (area != null) {
      area.memory().prefetch(area.takenOffset(block));
    }
  }

  /** Keeps a writer's stores behind the update that freed their space. */
  void beforeReuse() {
    if (root.seat() != null) { // A single writer has no CAS that does so.
      VarHandle.storeStoreFence();
    }
  }

  /** Returns a new block with the first bytes of an array, or {@link #NONE} if there is no room. */
  long write(byte[] source, int length) {
    long first = NONE;
    long previous = NONE;
    int good = GOOD_UNITS;
    for (int done = 0; done < length; ) {
      int wanted = (length - done + HEADER_BYTES + UNIT_BYTES - 1) / UNIT_BYTES;
      long run = take(Math.min(wanted, good), Math.min(wanted, IN_SPAN));
      if (run == NONE) {
        free(first);
        return NONE;
      }
      beforeReuse();
      long piece = run & ADDRESS_MASK;
      int bytes = Math.min(length - done, roomIn(unitsIn(run)));
      Area area = requireArea(piece);
      long at = area.offsetOf(piece);
      area.memory().putPlain(at, (long) (length - done) << REMAINING_SHIFT | (run - piece));
      area.memory().putBytes(at + HEADER_BYTES, source, done, bytes);
      if (previous == NONE) {
        first = piece;
      } else {
        link(previous, piece);
      }
      previous = piece;
      good = Math.min(2 * unitsIn(run), GOOD_UNITS); // A search for much more would be in vain.
      done += bytes;
    }
    return first;
  }

  private void link(long piece, long next) {
    Area area = requireArea(piece);
    long at = area.offsetOf(piece);
    area.memory().putPlain(at, area.memory().getPlain(at) | next);
  }

  /** Frees a block that the caller owns, if the address is that of one. */
  void free(long block) {
    long remaining = Long.MAX_VALUE;
    for (long piece = block; isBlock(piece); ) {
      Area area = requireArea(piece);
      long header = area.memory().getPlain(area.offsetOf(piece));
      if (!isInSpan(piece, unitsIn(header)) || header >>> REMAINING_SHIFT >= remaining) {
        throw damaged();
      }
      area.memory().getAndAdd(area.takenOffset(piece), -bitsOf(piece, unitsIn(header)));
      hints[ownHints() + Math.min(unitsIn(header), GOOD_UNITS) - 1] = piece;
      remaining = header >>> REMAINING_SHIFT;
      piece = header & ADDRESS_MASK;
    }
  }

  /**
   * Takes a run of at most so many units, and returns its length above its address, as in a header.
   * The last run of that length that this thread freed comes first, since that is in the cache.
   */
  private long take(int least, int wanted) {
    long run = takeFrom(hints[ownHints() + least - 1], least, wanted);
    if (run == NONE) {
      run = takeFrom(hints[ownHints() + LAST_FOUND], least, wanted);
    }
    return run != NONE ? run : search(least, wanted);
  }

  private int ownHints() {
    return (((int) Thread.currentThread().getId() & (THREAD_GROUPS - 1)) + 1) * hintSpacing;
  }

  private long search(int good, int wanted) {
    Spans spans = spans();
    long index = 0;
    for (long tries = 0; tries < GUESSES + spans.count; tries++) {
      index = tries < GUESSES ? dice.below(spans.count) : (index + 1) % spans.count;
      int least = good >> (Math.min(tries, GUESSES) / PATIENCE);
      long span = spans.addressOf(index);
      long run = takeFrom(span, Math.max(1, least), wanted);
      if (run != NONE) {
        hints[ownHints() + LAST_FOUND] = span;
        return run;
      }
    }
    return NONE;
  }

  /** Takes a run from the span of an address, and if possible at or after that address. */
  private long takeFrom(long near, int least, int wanted) {
    Area area = known.areaOf(near);
    if (area == null) {
      return NONE;
    }
    long span = near & ~IN_SPAN;
    long at = area.takenOffset(span);
    while (true) {
      long taken = area.memory().getToUpdate(at);
      int start = (int) near & IN_SPAN;
      int units = wanted;
      if (!isInSpan(near, wanted) || (taken & bitsOf(near, wanted)) != 0) {
        long starts = startsOfRuns(~(taken | 1), least);
        if (starts == 0) {
          return NONE;
        }
        start = (start + Long.numberOfTrailingZeros(Long.rotateRight(starts, start))) & IN_SPAN;
        int free = Math.min(UNITS_PER_SPAN - start, Long.numberOfTrailingZeros(taken >>> start));
        units = Math.min(wanted, free);
      }
      if (area.memory().compareAndSet(at, taken, taken | bitsOf(start, units))) {
        return (long) units << ADDRESS_BITS | span | start;
      }
    }
  }

  /** Returns the bits at which a run of 1 to 16 set bits starts. Each step halves what is left. */
  private static long startsOfRuns(long bits, int length) {
    int left = length;
    for (int step = 0; step < 4; step++) {
      bits &= bits >>> (left >> 1);
      left -= left >> 1;
    }
    return bits;
  }

  /** Returns the share of the units that are taken, in a sample of at most so many spans. */
  double fill(int sample) {
    Spans spans = spans();
    long count = Math.min(sample, spans.count);
    long taken = 0;
    for (long i = 0; i < count; i++) {
      taken +=
          Long.bitCount(takenIn(spans.addressOf(count < sample ? i : dice.below(spans.count))));
    }
    return (double) taken / (count * IN_SPAN);
  }

  /** Returns whether every unit of a block, which {@link #read} has accepted, counts as taken. */
  boolean isTaken(long block) {
    long remaining = Long.MAX_VALUE;
    for (long piece = block; piece != NONE; ) {
      Area area = areaOf(piece);
      long header = area == null ? 0 : area.memory().getPlain(area.offsetOf(piece));
      long bits = bitsOf(piece, unitsIn(header));
      if (bits == 0 || header >>> REMAINING_SHIFT >= remaining || (takenIn(piece) & bits) != bits) {
        return false;
      }
      remaining = header >>> REMAINING_SHIFT;
      piece = header & ADDRESS_MASK;
    }
    return true;
  }

  private long takenIn(long span) {
    Area area = requireArea(span);
    return area.memory().getOpaque(area.takenOffset(span));
  }

  private @Nullable Area areaOf(long address) {
    Area area = known.areaOf(address);
    return area != null ? area : spans().areaOf(address);
  }

  private Area requireArea(long address) {
    Area area = areaOf(address);
    if (area == null) {
      throw damaged();
    }
    return area;
  }

  private static boolean isInSpan(long piece, int units) {
    return units > 0 && isBlock(piece) && (piece & IN_SPAN) + units <= UNITS_PER_SPAN;
  }

  private static int unitsIn(long header) {
    return (int) (header >>> ADDRESS_BITS) & IN_SPAN;
  }

  private static int roomIn(int units) {
    return units * UNIT_BYTES - HEADER_BYTES;
  }

  private static long bitsOf(long piece, int units) {
    return ((1L << units) - 1) << (piece & IN_SPAN);
  }

  static SketchDamagedException damaged() {
    return new SketchDamagedException("a block of its table is broken");
  }
}
