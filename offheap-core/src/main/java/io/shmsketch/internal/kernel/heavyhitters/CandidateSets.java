package io.shmsketch.internal.kernel.heavyhitters;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Lanes;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.window.WindowClock;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.collections.LongArrayList;

/**
 * The keys that may be heavy. A Count-Min holds every count but no key, so these slots keep the
 * bytes of the keys with the highest estimates, for reports.
 *
 * <p>A key's hash picks one set of 16 {@link KeySlots slots}. Each set has a floor, which is a
 * count that only rises. The invariant is that every key whose acknowledged count is above its
 * set's floor is in the set. An evictor first marks its victim as doomed, so that a racing add of
 * the victim can notice and rescue it. After counting a key, its writer offers it to the set, with
 * an estimate read afresh:
 *
 * <ol>
 *   <li>If the estimate is at or under the floor, or the key is live in a slot, there is nothing to
 *       do. If the key is doomed, make it live again.
 *   <li>Take a free slot, or one whose writer seems to have died. A kill here leaves the slot for
 *       the next writer to take.
 *   <li>If there is none, doom the lowest key, and only then read its estimate again. An earlier
 *       add of that key is in the estimate, and a later one sees the mark. If the victim is no
 *       lower than the offer, raise the floor to the offer and stop.
 *   <li>Raise the floor to the victim's estimate, then free its slot, and start again.
 * </ol>
 *
 * <p>A set starts with a cache line that holds the floor and a hint for each slot, which is 16 bits
 * of its key's hash. A hint is only a shortcut: a wrong one costs a scan of the set.
 *
 * <p>A sliding window has a table of sets for each slice of time, so the methods here take the
 * <em>epoch</em> of a slice (see {@link WindowClock}). Without a window the epoch is always 0.
 */
public abstract sealed class CandidateSets permits Candidates, WindowedCandidates {
  public static final int SLOTS_PER_SET = 16;

  private static final int HINTS = Long.BYTES;
  private static final int FIRST_SLOT = BitUtil.CACHE_LINE_LENGTH;
  private static final int MAX_ATTEMPTS = 256;
  private static final int PATIENCE_SPINS = 1000;

  final Memory memory;
  final long sets;
  final KeySlots slots;
  private final long base;
  private final long setBytes;
  private final long slotBytes;

  CandidateSets(Memory memory, long base, long sets, int maxKeyBytes) {
    this.memory = memory;
    this.base = base;
    this.sets = sets;
    this.slots = new KeySlots(memory, maxKeyBytes);
    this.setBytes = setBytes(maxKeyBytes);
    this.slotBytes = KeySlots.slotBytes(maxKeyBytes);
  }

  public static long setBytes(int maxKeyBytes) {
    return FIRST_SLOT + (long) SLOTS_PER_SET * KeySlots.slotBytes(maxKeyBytes);
  }

  /** Estimates a key's count in a slice, with plain reads. */
  abstract long estimate(long hash, long epoch);

  /** As {@link #estimate}, with reads that come after this thread's earlier atomics. */
  abstract long estimateInOrder(long hash, long epoch);

  /** Returns the floor of the set with this number. */
  abstract long floor(long number, long epoch);

  abstract void raiseFloor(long number, long epoch, long floor);

  abstract void addToFloor(long number, long epoch, long weight);

  /** Returns whether a slice's table and counts may have been reused before the reads so far. */
  abstract boolean hasExpired(long epoch);

  /**
   * Returns whether a slot's key was put there in this lap, and is not left from an earlier one.
   */
  abstract boolean isCurrent(long slot, long control, long epoch);

  /** Returns bits for {@link #isLive} that mark the slots whose hints match a key, or 0 if none. */
  final long matchHints(long set, long hash, long epoch) {
    long hint = hint(hash, epoch);
    long matches = 0;
    for (int word = 0; word < SLOTS_PER_SET / Lanes.COUNT; word++) {
      matches |= Lanes.equalTo(memory.getPlain(set + HINTS + word * 8L), hint) >>> word;
    }
    return matches;
  }

  /**
   * Returns whether a key is live in the first slot that its hint matched. Such a key needs no
   * estimate: whoever dooms it later will read its counts.
   */
  final boolean isLive(long set, long matches, long hash, long epoch) {
    int bit = Long.numberOfTrailingZeros(matches);
    long slot = slot(set, (Short.SIZE - 1 - bit % Short.SIZE) * Lanes.COUNT + bit / Short.SIZE);
    long control = slots.control(slot);
    return KeySlots.state(control) == KeySlots.LIVE && holds(slot, control, hash, epoch);
  }

  private boolean holds(long slot, long control, long hash, long epoch) {
    return slots.holds(slot, control, hash) && isCurrent(slot, control, epoch);
  }

  /** Loads the sets of a group's keys. */
  final void prefetchSets(HashGroup group, long epoch) {
    long[] offsets = group.scratch();
    for (int i = 0; i < group.size(); i++) {
      offsets[i] = setOf(group.hashes()[i], epoch);
    }
    memory.gather(offsets, 0, group.size());
  }

  /** Restores the invariant for a key that has just been counted. */
  final void offer(KeyView key, long epoch) {
    long hash = key.hash();
    long estimate = estimateInOrder(hash, epoch);
    if (estimate <= floor(numberOf(hash), epoch)) {
      return;
    }
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      if (tryOffer(hash, estimate, key, epoch)) {
        return;
      }
    }
    raiseFloor(numberOf(hash), epoch, estimate); // always safe, and it bounds the time
  }

  private boolean tryOffer(long hash, long estimate, KeyView key, long epoch) {
    long set = setOf(hash, epoch);
    int vacant = -1;
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      long slot = slot(set, index);
      long control = slots.control(slot);
      if (holds(slot, control, hash, epoch)) {
        setHint(set, index, hint(hash, epoch));
        return KeySlots.state(control) == KeySlots.LIVE
            || slots.change(slot, control, KeySlots.rescued(control));
      }
      if (vacant < 0 && !KeySlots.holdsKey(control)) {
        vacant = index;
      }
    }
    return vacant >= 0
        ? tryInsert(set, vacant, hash, key, epoch)
        : tryEvict(numberOf(hash), estimate, epoch);
  }

  private boolean tryInsert(long set, int index, long hash, KeyView key, long epoch) {
    long slot = slot(set, index);
    long control = slots.control(slot);
    if (KeySlots.state(control) == KeySlots.WRITING) { // most likely a racer with this same key
      for (int spin = 0; spin < PATIENCE_SPINS && slots.control(slot) == control; spin++) {
        Thread.onSpinWait();
      }
    }
    if (KeySlots.holdsKey(control)
        || !slots.write(slot, control, hash, key, WindowClock.lapOf(epoch))) {
      return false;
    }
    setHint(set, index, hint(hash, epoch));
    return true;
  }

  /** Returns true if the offer lost or its slice has expired, and so it is done. */
  private boolean tryEvict(long number, long estimate, long epoch) {
    long set = setAt(number, epoch);
    long victim = 0;
    long lowest = estimate;
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      long slot = slot(set, index);
      long count =
          isCurrent(slot, slots.control(slot), epoch) ? estimate(slots.hash(slot), epoch) : 0;
      if (count < lowest) {
        lowest = count;
        victim = slot;
      }
    }
    if (victim != 0) {
      long control = slots.control(victim);
      long doomed = KeySlots.doomed(control);
      if (!KeySlots.holdsKey(control) || !slots.change(victim, control, doomed)) {
        return false;
      }
      long count =
          isCurrent(victim, doomed, epoch) ? estimateInOrder(slots.hash(victim), epoch) : 0;
      if (hasExpired(epoch)) { // The victim may be a later lap's key, whose count was not seen.
        return true;
      }
      if (count < estimate) {
        raiseFloor(number, epoch, withMargin(count));
        slots.change(victim, doomed, KeySlots.nextGeneration(doomed, KeySlots.FREE));
        return false;
      }
    }
    raiseFloor(number, epoch, withMargin(estimate));
    return true;
  }

  /** A floor with no margin would be passed again by almost the next add, at the cost of a scan. */
  private static long withMargin(long floor) {
    return Counts.plus(floor, floor >>> 3);
  }

  private void setHint(long set, int index, long hint) {
    long offset = set + HINTS + index / Lanes.COUNT * 8L;
    long seen = memory.getPlain(offset);
    long wanted = Lanes.with(seen, index % Lanes.COUNT, hint);
    if (wanted != seen) {
      memory.compareAndSet(offset, seen, wanted);
    }
  }

  /** Adds a set's keys to a collection. Racers can insert a key twice, so it may come twice. */
  final void collectKeys(long number, long epoch, Collection<byte[]> keys) {
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      byte[] key = slots.read(slot(setAt(number, epoch), index), WindowClock.lapOf(epoch));
      if (key != null) {
        keys.add(key);
      }
    }
  }

  /** As {@link #collectKeys}, for only the hashes, which are quicker to read. */
  final void collectHashes(long number, long epoch, LongArrayList hashes) {
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      long slot = slot(setAt(number, epoch), index);
      long control = slots.control(slot);
      long hash = slots.hash(slot);
      if (holds(slot, control, hash, epoch)) {
        hashes.addLong(hash);
      }
    }
  }

  /** Returns the share of a slice's slots that hold a key. */
  final double fill(long epoch) {
    LongArrayList hashes = new LongArrayList();
    long held = 0;
    for (long number = 0; number < sets; number++, hashes.clear()) {
      collectHashes(number, epoch, hashes);
      held += hashes.size();
    }
    return (double) held / (double) (sets * SLOTS_PER_SET);
  }

  /**
   * Adds a slice of another sketch of the same shape, whose counts have just been added. It takes
   * one set at a time, so that it needs little heap. It reads a set's keys and then its floor, so
   * that each covers what was read before it.
   */
  final void mergeSets(CandidateSets source, long sourceEpoch, long epoch, KeyHasher hasher) {
    VarHandle.fullFence();
    KeyView view = new KeyView();
    List<byte[]> keys = new ArrayList<>();
    for (long number = 0; number < sets; number++, keys.clear()) {
      source.collectKeys(number, sourceEpoch, keys);
      // A key that is absent from both sets has at most the sum of their floors.
      addToFloor(number, epoch, source.floor(number, sourceEpoch));
      for (byte[] key : keys) {
        offer(view.setStored(key, key.length, hasher), epoch);
      }
    }
  }

  /** Returns the number of a key's set. */
  final long numberOf(long hash) {
    // Not the high bits, which chose row 0's counter.
    return Hashes.reduce(hash << Integer.SIZE, sets);
  }

  /** Returns where a key's set is. */
  final long setOf(long hash, long epoch) {
    return setAt(numberOf(hash), epoch);
  }

  final long setAt(long number, long epoch) {
    return base + (WindowClock.slotOf(epoch) * sets + number) * setBytes;
  }

  private long slot(long set, int index) {
    return set + FIRST_SLOT + index * slotBytes;
  }

  /** A hint changes with the lap, so that one left from an earlier lap does not mislead. */
  private static long hint(long hash, long epoch) {
    return (hash >>> 48) ^ (WindowClock.lapOf(epoch) & 0xFFFF);
  }
}
