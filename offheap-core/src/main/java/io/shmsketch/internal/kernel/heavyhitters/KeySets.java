package io.shmsketch.internal.kernel.heavyhitters;

import static io.shmsketch.internal.kernel.heavyhitters.HitterShape.SLOTS_PER_SET;
import static io.shmsketch.internal.window.WindowClock.lapOf;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.util.function.LongBinaryOperator;
import java.util.function.LongPredicate;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds a key's slot. Its hash picks a <em>set</em>, which is one cache line and then 30 {@link
 * KeySlots slots}. That line has ten bits of the hash of each slot's key, its <em>hint</em>, so a
 * search seldom reads a slot in vain. It also has the set's <em>floor</em>, a count that only
 * rises.
 *
 * <p>A slot's hint is written while the slot is being filled, so it is right whenever the slot is
 * live. Five hints share a word, with a count of that word's changes above them, which fails the
 * CAS of a writer that was stopped and has lost its slot.
 */
final class KeySets {
  private static final int HINT_BITS = 10;
  private static final int HINT = (1 << HINT_BITS) - 1;
  private static final int HINTS_PER_WORD = 5;
  private static final int HINT_WORDS = SLOTS_PER_SET / HINTS_PER_WORD;
  private static final long CHANGE = 1L << (HINT_BITS * HINTS_PER_WORD);

  /** The lowest bit of each hint in a word. */
  private static final long ONES = (CHANGE - 1) / HINT;

  private static final int FLOOR = HINT_WORDS * Long.BYTES;
  private static final int FIRST_SLOT = BitUtil.CACHE_LINE_LENGTH;

  final KeySlots slots;
  private final Memory memory;
  private final HitterShape shape;
  private final LongPredicate hasExpired;
  private final long base;
  private final long sets;
  private final long tableBytes;

  /**
   * This is a field because on ARM a load is one instruction, and the constant three at each use.
   */
  private final long ones;

  KeySets(Memory memory, long base, HitterShape shape, LongPredicate hasExpired) {
    this.hasExpired = hasExpired;
    this.memory = memory;
    this.shape = shape;
    this.base = base;
    this.sets = shape.sets();
    this.tableBytes = shape.bytes();
    this.ones = ONES;
    this.slots = new KeySlots(memory, shape.maxKeyBytes());
  }

  long numberOf(long hash) {
    return HitterShape.pick(hash, sets);
  }

  /** Returns where the set with a number is, in an epoch's table. */
  long setAt(long number, long epoch) {
    return base + HitterShape.tableOffset(epoch, tableBytes) + number * HitterShape.SET_BYTES;
  }

  static long slotAt(long set, int index) {
    return set + FIRST_SLOT + (long) index * KeySlots.BYTES;
  }

  /** Adds to a cell of a key's slot, and returns false if the key has none that takes adds. */
  boolean add(long set, int cell, long hash, long lap, long weight) {
    for (long matches = match(set, hash, lap); matches != 0; matches &= matches - 1) {
      if (slots.add(firstSlotOf(set, matches), cell, hash, lap, weight)) {
        return true;
      }
    }
    return false;
  }

  /** Returns what a key's slots have counted. Racing writers can give it more than one. */
  long count(long set, long hash, long lap) {
    long count = 0;
    for (long matches = match(set, hash, lap); matches != 0; matches &= matches - 1) {
      count = Counts.plus(count, slots.countOf(firstSlotOf(set, matches), hash, lap));
    }
    return count;
  }

  /**
   * Returns a bit for each slot whose hint is a key's, and now and then for another. Slot i has
   * hint i / 6 of word i mod 6, and its bit is that word's number above the start of that hint.
   */
  private long match(long set, long hash, long lap) {
    Memory memory = this.memory;
    long wanted = hintOf(hash, lap) * ones;
    long matches = 0;
    for (int word = 0; word < HINT_WORDS; word++) {
      long differences = memory.getPlain(set + word * 8L) ^ wanted;
      long zeros = (((differences - ones) & ~differences) >>> (HINT_BITS - 1)) & ones;
      matches |= zeros << word;
    }
    return matches;
  }

  private static long firstSlotOf(long set, long matches) {
    int bit = Long.numberOfTrailingZeros(matches);
    return slotAt(set, bit - bit / HINT_BITS * (HINT_BITS - HINT_WORDS));
  }

  /** A hint changes with the lap, so that one left from an earlier lap does not mislead. */
  private static long hintOf(long hash, long lap) {
    return (hash >>> -HINT_BITS) ^ (lap & HINT);
  }

  /** Gives a slot to a key, unless its control word has changed or somebody takes it over. */
  boolean write(int index, long control, KeyView key, long count, long doubt, long epoch) {
    long number = numberOf(key.hash());
    long set = setAt(number, epoch);
    long slot = slotAt(set, index);
    long mine = slots.take(slot, control, lapOf(epoch), key);
    return mine != 0
        && putHint(set, index, mine, hintOf(key.hash(), lapOf(epoch)))
        && slots.publish(slot, bytesAt(number, index, epoch), mine, key, count, doubt);
  }

  private boolean putHint(long set, int index, long mine, long hint) {
    long at = set + index % HINT_WORDS * 8L;
    int shift = index / HINT_WORDS * HINT_BITS;
    while (true) {
      long seen = memory.getVolatile(at);
      if (slots.control(slotAt(set, index)) != mine) {
        return false;
      }
      long others = (seen + CHANGE) & ~((long) HINT << shift);
      if (memory.compareAndSet(at, seen, others | hint << shift)) {
        return true;
      }
    }
  }

  /**
   * Returns the key that a slot held when it had this hash, or null if it has lost it since. The
   * bytes are far from the slot, so a machine crash can lose them too.
   */
  byte @Nullable [] key(long hash, int index, long epoch, KeyHasher hasher) {
    long number = numberOf(hash);
    long slot = slotAt(setAt(number, epoch), index);
    byte[] key = slots.key(slot, bytesAt(number, index, epoch), slots.control(slot));
    return key != null && hasher.hashStored(key) == hash ? key : null;
  }

  private long bytesAt(long number, int index, long epoch) {
    return setAt(0, epoch)
        + shape.keysOffset()
        + (number * SLOTS_PER_SET + index) * shape.keyBytes();
  }

  long floor(long set, long lap) {
    return RoundedCounts.ofLap(lap, memory.getPlain(set + FLOOR));
  }

  /**
   * Combines a count into a floor, which must not lower it. Returns false if the epoch has expired.
   */
  boolean raiseFloor(long set, long epoch, LongBinaryOperator operator, long count) {
    long lap = lapOf(epoch);
    while (true) {
      long seen = memory.getVolatile(set + FLOOR);
      if (hasExpired.test(epoch)) {
        return false;
      }
      long floor = RoundedCounts.ofLap(lap, seen);
      long raised = operator.applyAsLong(floor, count);
      if (raised == floor
          || memory.compareAndSet(set + FLOOR, seen, RoundedCounts.inLap(lap, raised))) {
        return true;
      }
    }
  }
}
