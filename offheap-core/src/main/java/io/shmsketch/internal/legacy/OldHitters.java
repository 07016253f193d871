package io.shmsketch.internal.legacy;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.CounterWords;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.kernel.countmin.WindowedCounters;
import io.shmsketch.internal.kernel.heavyhitters.HitterCopies;
import io.shmsketch.internal.kernel.heavyhitters.HitterShape;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.agrona.BitUtil;

/**
 * Reads heavy hitters of layout 1, which are a Count-Min and sets of 16 keys, and puts them into
 * the new layout with as many sets. Every key keeps a slot, its estimate, and a lower bound. A
 * Count-Min cannot list its other keys, so they all get their set's <em>floor</em>, which is the
 * most that a key outside the set can have.
 */
public record OldHitters(int maxKeyBytes, Grid grid, long sets) {
  private static final int SLOTS_PER_SET = 16;
  private static final int FIRST_SLOT = 64;
  private static final int LENGTH = 24;
  private static final int KEY = 32;
  private static final int LENGTH_BITS = 11;

  /** Lower bounds are worked out in 4 MB. Further counters share it, which only lowers them. */
  private static final int MAX_SHARED_CELLS = 1 << 19;

  /** The chance that the {@link #noise} in any counter of a sketch is above its bound. */
  private static final double FAILURE_PROBABILITY = 1.0 / 256;

  /** One table of sets and its counters, which in a window are those of one slice. */
  private record Table(
      Memory memory, long base, long epoch, LongUnaryOperator counters, LongUnaryOperator floors) {}

  public OldHitters {
    Checks.inRange("sets", sets, 1, 1 << 20);
  }

  /** Reads the {@link #parameters} from a header's words, from index {@code first}. */
  public static OldHitters decode(long[] words, int first) {
    return new OldHitters(
        Checks.maxKeyBytes(words[first]),
        Grid.of(words[first + 1], words[first + 2]),
        words[first + 3]);
  }

  public List<Parameter> parameters(double threshold) {
    return List.of(
        Parameter.asked("threshold", threshold),
        Parameter.asked("max-key-bytes", maxKeyBytes),
        Parameter.derived("width", grid.width()),
        Parameter.derived("depth", grid.depth()),
        Parameter.derived("sets", sets));
  }

  /** Returns the size of a plain sketch's counters and sets. */
  public long bytes() {
    return countersBytes() + tableBytes();
  }

  /** Returns the old window, whose cells are the counters and then the floors. */
  public WindowLayout window(WindowLayout timing) {
    return new WindowLayout(timing.millis(), timing.slices(), grid.cells() + sets);
  }

  /** Returns the size of a windowed sketch's window and tables. */
  public long bytes(WindowLayout timing) {
    return window(timing).bytes() + timing.ring() * tableBytes();
  }

  /** Converts the plain sketch whose counters start at {@code base}, and returns its total. */
  public long convert(Memory memory, long base, HitterCopies target, long lines, KeyHasher hasher) {
    long first = base + countersBytes();
    LongUnaryOperator counters = cell -> CounterWords.read(memory, base + cell * Long.BYTES);
    LongUnaryOperator floors = set -> CounterWords.read(memory, first + set * setBytes());
    return convert(new Table(memory, first, 0, counters, floors), 1, target, lines, hasher);
  }

  /** Converts the slices that are live at a window's recorded time. Its tables start at a base. */
  public void convert(
      WindowedCounters source,
      long base,
      HitterCopies target,
      WindowedCounters totals,
      KeyHasher hasher) {
    Window window = source.window();
    long lines = totals.grid().width();
    for (long epoch : window.liveEpochs(totals.window().recorded())) {
      LongUnaryOperator counters = cell -> source.countInSlice(cell, epoch);
      LongUnaryOperator floors = set -> source.countInSlice(grid.cells() + set, epoch);
      long first = base + Window.slotOf(epoch) * tableBytes();
      convert(
          new Table(window.memory(), first, epoch, counters, floors),
          window.ring(),
          target,
          lines,
          hasher);
      for (long cell = 0; cell < grid.width(); cell++) {
        totals.addInSlice(cell % lines, epoch, counters.applyAsLong(cell));
      }
    }
  }

  /**
   * A key's lower bound is one of its counters, less the estimates of the other held keys that
   * share that, and less the noise of the keys that are not held.
   */
  private long convert(Table table, int tables, HitterCopies target, long lines, KeyHasher hasher) {
    long total = 0;
    for (long cell = 0; cell < grid.width(); cell++) {
      total = Counts.plus(total, table.counters.applyAsLong(cell));
    }
    for (long line = 0; line < lines; line++) {
      long first = HitterShape.firstSharing(line, lines, sets);
      long last = HitterShape.lastSharing(line, lines, sets);
      target.addToAll(line, highestFloor(table, first, last), table.epoch);
    }
    long[] held = new long[(int) Math.min(grid.cells(), MAX_SHARED_CELLS)];
    for (long set = 0; set < sets; set++) {
      for (long hash : keysOf(table, set, hasher).keySet()) {
        for (int row = 0; row < grid.depth(); row++) {
          int at = (int) (grid.cellOf(hash, row) % held.length);
          held[at] = Counts.plus(held[at], estimate(table, hash));
        }
      }
    }
    long noise =
        total == Long.MAX_VALUE ? total : noise(total, highestFloor(table, 0, sets - 1), tables);
    for (long set = 0; set < sets; set++) {
      long floor = table.floors.applyAsLong(set);
      target.addToFloor(set, floor, table.epoch);
      keysOf(table, set, hasher)
          .forEach(
              (hash, key) -> {
                long upper = estimate(table, hash);
                long own = 0;
                for (int row = 0; row < grid.depth(); row++) {
                  long cell = grid.cellOf(hash, row);
                  long others = held[(int) (cell % held.length)] - upper;
                  own = Math.max(own, table.counters.applyAsLong(cell) - others);
                }
                long lower = Math.min(upper, Math.max(0, own - noise));
                long count = Math.max(lower, upper - floor);
                target.add(key, count, count - lower, table.epoch);
              });
    }
    return total;
  }

  private static long highestFloor(Table table, long first, long last) {
    long highest = 0;
    for (long set = first; set <= last; set++) {
      highest = Math.max(highest, table.floors.applyAsLong(set));
    }
    return highest;
  }

  private long estimate(Table table, long hash) {
    long least = Long.MAX_VALUE;
    for (int row = 0; row < grid.depth(); row++) {
      least = Math.min(least, table.counters.applyAsLong(grid.cellOf(hash, row)));
    }
    return least;
  }

  /**
   * Bounds what keys of at most {@code floor} each have put into any one counter. In units of the
   * floor, a sum with mean m reaches x with probability at most exp(x - m - x ln(x / m)).
   */
  private long noise(long total, long floor, int tables) {
    if (floor == 0 || total == 0) {
      return 0;
    }
    double mean = (double) total / (double) grid.width() / (double) floor;
    double exponent = Math.log((double) grid.cells() * tables / FAILURE_PROBABILITY);
    double low = mean;
    double high = Math.max(Math.E * Math.E * mean, exponent);
    for (int step = 0; step < Long.SIZE; step++) {
      double x = (low + high) / 2;
      if (x * Math.log(x / mean) - x + mean < exponent) {
        low = x;
      } else {
        high = x;
      }
    }
    return Counts.share(high, floor);
  }

  /** Returns a set's keys by their hashes. docs/format-heavy-hitters.md describes the slots. */
  private Map<Long, byte[]> keysOf(Table table, long set, KeyHasher hasher) {
    Map<Long, byte[]> keys = new LinkedHashMap<>();
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      long slot = table.base + set * setBytes() + FIRST_SLOT + index * slotBytes();
      long control = table.memory.getPlain(slot);
      long generation = control & (-1L << Integer.SIZE);
      long stamp = (Window.lapOf(table.epoch) << LENGTH_BITS) & 0xFFFF_FFFFL;
      long length = table.memory.getPlain(slot + LENGTH) ^ generation ^ stamp;
      boolean whole = (control & 2) != 0 && length >= 0 && length <= maxKeyBytes;
      ByteBuffer key =
          ByteBuffer.allocate(maxKeyBytes + Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      while (whole && key.position() < length) {
        long data = table.memory.getPlain(slot + KEY + 2L * key.position()) ^ generation;
        whole = data >>> Integer.SIZE == 0;
        key.putInt((int) data);
      }
      if (whole) {
        byte[] bytes = new byte[(int) length];
        key.get(0, bytes);
        keys.put(hasher.hashStored(bytes), bytes);
      }
    }
    return keys;
  }

  private long countersBytes() {
    return BitUtil.align(grid.cells() * Long.BYTES, BitUtil.CACHE_LINE_LENGTH);
  }

  private long slotBytes() {
    return KEY + 2L * BitUtil.align(maxKeyBytes, Integer.BYTES);
  }

  private long setBytes() {
    return FIRST_SLOT + SLOTS_PER_SET * slotBytes();
  }

  private long tableBytes() {
    return sets * setBytes();
  }
}
