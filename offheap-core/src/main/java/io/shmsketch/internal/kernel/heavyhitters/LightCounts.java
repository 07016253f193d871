package io.shmsketch.internal.kernel.heavyhitters;

import static io.shmsketch.internal.window.WindowClock.lapOf;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;
import java.util.function.LongPredicate;

/**
 * Upper bounds on the weight of keys that have no slot. A key picks a <em>line</em> of eight
 * <em>entries</em>, each of which is one word with a fingerprint and a {@linkplain RoundedCounts
 * count}. A line is a tiny Space-Saving summary (Metwally, Agrawal and El Abbadi): a key adds to
 * its own entry, or else takes over the lowest and adds to that. So a key without an entry has at
 * most the lowest count, and that is also the most by which a key with one is over.
 *
 * <p>An add reads the line and makes one CAS. Every change raises a word, so a lowest entry that
 * has not changed is still the lowest, and nobody can have taken over any other. A CAS that
 * succeeds has therefore seen a true picture, and no fingerprint is ever in two entries. A reader
 * that finds no entry reads the lowest again for the same reason. The model is light-counts.pml.
 *
 * <p>The lowest count passes an error e only if the line's keys, each counted as at most e, weigh
 * 8e. A line has a weight of 2e on average, so by the sixth factorial moment that has a probability
 * under 2^6 / 6! / C(8, 6), which is 1 in 315. Equal fingerprints add 1 in 4,096.
 *
 * <p>Each line has a further word for its <em>shift</em>, which counts for all of its keys, and
 * lets a merge raise them in one step. That word also has the lap in which the line was last
 * <em>opened</em>. In a window, the first writer of each lap opens a line by emptying it. Its
 * entries have the low bits of the lap as a tag, so that the CAS of a writer from an earlier lap
 * fails.
 */
final class LightCounts {
  /** The mean weight of a line, in units of the error that it is sized for. */
  static final double ERRORS_PER_LINE = 2;

  static final int ENTRIES = 8;

  // An entry is 2 zeros, 46 bits for the count and any tag above it, the fingerprint, and 3 zeros.
  // A search puts the entry's index in the low zeros, and a mismatch of the fingerprint in the
  // high.
  private static final int INDEX_BITS = 3;
  private static final int COUNT_SHIFT = 16;
  private static final int PLAIN_COUNT_BITS = 46;
  private static final int WINDOWED_COUNT_BITS = 32;
  private static final long FINGERPRINT = (1L << COUNT_SHIFT) - ENTRIES;
  private static final long MISMATCH = 1L << (COUNT_SHIFT + PLAIN_COUNT_BITS);
  private static final long ENTRY = MISMATCH - ENTRIES;

  private final Memory memory;
  private final LongPredicate hasExpired;
  private final long lines;
  private final long firstLine;
  private final long firstShift;
  private final long tableBytes;
  private final int countBits;

  LightCounts(
      Memory memory, long base, HitterShape shape, boolean windowed, LongPredicate hasExpired) {
    this.memory = memory;
    this.hasExpired = hasExpired;
    this.lines = shape.lines();
    this.firstLine = base + shape.linesOffset();
    this.firstShift = base + shape.shiftsOffset();
    this.tableBytes = shape.bytes();
    this.countBits = windowed ? WINDOWED_COUNT_BITS : PLAIN_COUNT_BITS;
  }

  long lineOf(long hash) {
    return HitterShape.pick(hash, lines);
  }

  /** Returns a fingerprint in its place in an entry. It is never 0, which an empty entry has. */
  static long fingerprintOf(long hash) {
    long values = FINGERPRINT >>> INDEX_BITS;
    return (((((hash >>> Integer.SIZE) & 0xFFFFF) * values) >>> 20) + 1) << INDEX_BITS;
  }

  /**
   * Adds to a key unless its estimate would pass a limit, and returns whether it is done. If the
   * epoch has expired it may write nothing.
   */
  boolean add(long line, long fingerprint, long weight, long epoch, long limit) {
    long lap = lapOf(epoch);
    long header = memory.getVolatile(shiftAt(line, epoch));
    long room = limit == Long.MAX_VALUE ? limit : limit - RoundedCounts.ofLap(lap, header);
    if (weight > room) {
      return false;
    }
    if (!RoundedCounts.isInLap(lap, header) && !open(line, epoch)) {
      return true;
    }
    long first = lineAt(line, epoch);
    long tag = tagOf(lap);
    while (true) {
      long found = search(first, fingerprint);
      long seen = found & ENTRY;
      if (!hasTag(seen, tag) && hasExpired.test(epoch)) {
        return true;
      }
      long count = Counts.plus(countOf(seen, tag), weight);
      if (count > room) {
        return false;
      }
      long entry = tag | RoundedCounts.encode(count, countBits) << COUNT_SHIFT | fingerprint;
      if (memory.compareAndSet(first + indexOf(found) * Long.BYTES, seen, entry)) {
        return true;
      }
      verify(first);
    }
  }

  /** Returns the most that has been added to a key, apart from its line's {@link #shift}. */
  long count(long line, long fingerprint, long epoch) {
    if (!isOpen(line, epoch)) {
      return 0;
    }
    long first = lineAt(line, epoch);
    long found;
    do {
      found = search(first, fingerprint);
    } while (found >= MISMATCH && !isUnchanged(first, found));
    return countOf(found & ENTRY, tagOf(lapOf(epoch)));
  }

  /** Reads a line's fingerprints and counts, as of a time in which no entry changed hands. */
  void read(long line, long epoch, long[] fingerprints, long[] counts) {
    long first = lineAt(line, epoch);
    long tag = tagOf(lapOf(epoch));
    boolean open = isOpen(line, epoch);
    long lowest;
    do {
      lowest = search(first, 0);
      VarHandle.acquireFence();
      for (int index = 0; index < ENTRIES; index++) {
        long entry = open ? memory.getPlain(first + index * 8L) & ENTRY : 0;
        fingerprints[index] = entry & FINGERPRINT;
        counts[index] = countOf(entry, tag);
      }
    } while (!isUnchanged(first, lowest));
  }

  /** Gives an entry its content, in a table that nobody else can see yet. */
  void put(long line, int index, long epoch, long fingerprint, long count) {
    if (count != 0 && open(line, epoch)) {
      memory.putPlain(
          lineAt(line, epoch) + index * 8L,
          tagOf(lapOf(epoch))
              | RoundedCounts.encode(count, countBits) << COUNT_SHIFT
              | fingerprint);
    }
  }

  long shift(long line, long epoch) {
    return RoundedCounts.ofLap(lapOf(epoch), memory.getPlain(shiftAt(line, epoch)));
  }

  void addToShift(long line, long epoch, long weight) {
    long lap = lapOf(epoch);
    long at = shiftAt(line, epoch);
    while (weight != 0 && open(line, epoch)) {
      long seen = memory.getVolatile(at);
      long raised = RoundedCounts.inLap(lap, Counts.plus(RoundedCounts.ofLap(lap, seen), weight));
      if (RoundedCounts.isInLap(lap, seen) && memory.compareAndSet(at, seen, raised)) {
        return;
      }
    }
  }

  /** Returns the entry of a fingerprint, or else the lowest, with the bits that a search adds. */
  private long search(long first, long fingerprint) {
    return lower(
        lower(
            lowerOfPair(memory, first, 0, fingerprint), lowerOfPair(memory, first, 2, fingerprint)),
        lower(
            lowerOfPair(memory, first, 4, fingerprint),
            lowerOfPair(memory, first, 6, fingerprint)));
  }

  private static long lowerOfPair(Memory memory, long first, int index, long fingerprint) {
    return lower(
        rank(memory, first, index, fingerprint), rank(memory, first, index + 1, fingerprint));
  }

  private static long rank(Memory memory, long first, int index, long fingerprint) {
    long entry = memory.getPlain(first + index * 8L);
    return entry | index | (-((entry ^ fingerprint) & FINGERPRINT) & MISMATCH);
  }

  /** Branch-free, since which entry is lowest cannot be predicted. */
  private static long lower(long a, long b) {
    long difference = b - a;
    return a + (difference & (difference >> 63));
  }

  private static long indexOf(long found) {
    return found & (ENTRIES - 1);
  }

  private boolean isUnchanged(long first, long found) {
    VarHandle.acquireFence();
    if (memory.getPlain(first + indexOf(found) * Long.BYTES) == (found & ENTRY)) {
      return true;
    }
    verify(first);
    return false;
  }

  /** Throws for an entry with stray bits, which would make a search start again for ever. */
  private void verify(long first) {
    for (int index = 0; index < ENTRIES; index++) {
      if ((memory.getVolatile(first + index * 8L) & ~ENTRY) != 0) {
        throw new SketchDamagedException("an impossible count of a light key");
      }
    }
  }

  /**
   * Empties a line that was last used in another lap, and then says so. Returns false if the epoch
   * has expired. Each word is read before the check and then changed by CAS, so a writer that
   * stopped here cannot wipe what others add later. A kill leaves the rest to the next writer.
   */
  private boolean open(long line, long epoch) {
    long lap = lapOf(epoch);
    for (int step = 0; step <= ENTRIES; ) {
      long at = step < ENTRIES ? lineAt(line, epoch) + step * 8L : shiftAt(line, epoch);
      long seen = memory.getVolatile(at);
      if (isOpen(line, epoch)) {
        return true;
      }
      if (hasExpired.test(epoch)) {
        return false;
      }
      long empty = step < ENTRIES ? tagOf(lap) : RoundedCounts.inLap(lap, 0);
      if (seen == empty || memory.compareAndSet(at, seen, empty)) {
        step++;
      }
    }
    return true;
  }

  private boolean isOpen(long line, long epoch) {
    return RoundedCounts.isInLap(lapOf(epoch), memory.getVolatile(shiftAt(line, epoch)));
  }

  private long tagOf(long lap) {
    return (lap << (COUNT_SHIFT + countBits)) & ENTRY;
  }

  private boolean hasTag(long entry, long tag) {
    return (entry ^ tag) >>> (COUNT_SHIFT + countBits) == 0;
  }

  private long countOf(long entry, long tag) {
    return hasTag(entry, tag) ? RoundedCounts.decode((entry ^ tag) >>> COUNT_SHIFT, countBits) : 0;
  }

  long lineAt(long line, long epoch) {
    return firstLine + HitterShape.tableOffset(epoch, tableBytes) + line * HitterShape.LINE_BYTES;
  }

  long shiftAt(long line, long epoch) {
    return firstShift + HitterShape.tableOffset(epoch, tableBytes) + line * Long.BYTES;
  }
}
