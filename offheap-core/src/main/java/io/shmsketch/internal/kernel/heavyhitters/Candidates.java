package io.shmsketch.internal.kernel.heavyhitters;

import io.shmsketch.internal.counting.CounterWords;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.countmin.Counters;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Lanes;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.agrona.BitUtil;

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
 */
public record Candidates(Memory memory, long base, long sets, Counters counters, KeySlots slots) {
  public static final int SLOTS_PER_SET = 16;

  private static final int HINTS = Long.BYTES;
  private static final int FIRST_SLOT = BitUtil.CACHE_LINE_LENGTH;
  private static final int MAX_ATTEMPTS = 256;
  private static final int PATIENCE_SPINS = 1000;

  public static long setBytes(int maxKeyBytes) {
    return FIRST_SLOT + (long) SLOTS_PER_SET * KeySlots.slotBytes(maxKeyBytes);
  }

  /**
   * Counts a key, and returns whether it needs no {@link #offer}. This is the path that nearly
   * every add takes. The hint comes first, so that a mispredicted branch need not wait for the
   * atomics. The caller has prefetched the counters.
   */
  public boolean count(long hash, long weight) {
    long set = setOf(hash);
    long matches = 0;
    for (int word = 0; word < SLOTS_PER_SET / Lanes.COUNT; word++) {
      matches |= Lanes.equalTo(memory.getPlain(set + HINTS + word * 8L), hint(hash)) >>> word;
    }
    counters.addPrefetched(hash, weight);
    if (matches != 0) {
      int bit = Long.numberOfTrailingZeros(matches);
      long slot = slot(set, (Short.SIZE - 1 - bit % Short.SIZE) * Lanes.COUNT + bit / Short.SIZE);
      // A live key needs no estimate: whoever dooms it later will read its counts.
      long control = slots.control(slot);
      return KeySlots.state(control) == KeySlots.LIVE && slots.holds(slot, control, hash);
    }
    // The fetch-adds' own results would not do: two racers could each see only their own weight.
    // The floor's volatile read puts the estimate after them.
    long floor = memory.getVolatile(set);
    return counters.estimate(hash) <= floor;
  }

  /** Loads the sets of a group's keys, and their counters. */
  public void prefetch(HashGroup group) {
    counters.prefetch(group);
    long[] offsets = group.scratch();
    for (int i = 0; i < group.size(); i++) {
      offsets[i] = setOf(group.hashes()[i]);
    }
    memory.gather(offsets, 0, group.size());
  }

  /** Restores the invariant for a key whose {@link #count} returned false. */
  public void offer(KeyView key) {
    long hash = key.hash();
    long estimate = counters.estimateInOrder(hash);
    long set = setOf(hash);
    if (estimate <= floorAt(set)) {
      return;
    }
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      if (tryOffer(set, hash, estimate, key)) {
        return;
      }
    }
    raiseFloor(set, estimate); // always safe, and it bounds the time
  }

  private boolean tryOffer(long set, long hash, long estimate, KeyView key) {
    int vacant = -1;
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      long slot = slot(set, index);
      long control = slots.control(slot);
      if (slots.holds(slot, control, hash)) {
        setHint(set, index, hash);
        return KeySlots.state(control) == KeySlots.LIVE
            || slots.change(slot, control, KeySlots.rescued(control));
      }
      if (vacant < 0 && !KeySlots.holdsKey(control)) {
        vacant = index;
      }
    }
    return vacant >= 0 ? tryInsert(set, vacant, hash, key) : tryEvict(set, estimate);
  }

  private boolean tryInsert(long set, int index, long hash, KeyView key) {
    long slot = slot(set, index);
    long control = slots.control(slot);
    if (KeySlots.state(control) == KeySlots.WRITING) { // most likely a racer with this same key
      for (int spin = 0; spin < PATIENCE_SPINS && slots.control(slot) == control; spin++) {
        Thread.onSpinWait();
      }
    }
    if (KeySlots.holdsKey(control) || !slots.write(slot, control, hash, key)) {
      return false;
    }
    setHint(set, index, hash);
    return true;
  }

  /** Returns true if the offer lost, and so is done. */
  private boolean tryEvict(long set, long estimate) {
    long victim = 0;
    long lowest = estimate;
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      long count = counters.estimate(slots.hash(slot(set, index)));
      if (count < lowest) {
        lowest = count;
        victim = slot(set, index);
      }
    }
    if (victim != 0) {
      long control = slots.control(victim);
      long doomed = KeySlots.doomed(control);
      if (!KeySlots.holdsKey(control) || !slots.change(victim, control, doomed)) {
        return false;
      }
      long count = counters.estimateInOrder(slots.hash(victim));
      if (count < estimate) {
        raiseFloor(set, withMargin(count));
        slots.change(victim, doomed, KeySlots.nextGeneration(doomed, KeySlots.FREE));
        return false;
      }
    }
    raiseFloor(set, withMargin(estimate));
    return true;
  }

  /** A floor with no margin would be passed again by almost the next add, at the cost of a scan. */
  private static long withMargin(long floor) {
    return Counts.plus(floor, floor >>> 3);
  }

  private void raiseFloor(long set, long floor) {
    long seen = memory.getVolatile(set);
    while (seen < floor && !memory.compareAndSet(set, seen, floor)) {
      seen = memory.getVolatile(set);
    }
  }

  private void setHint(long set, int index, long hash) {
    long offset = set + HINTS + index / Lanes.COUNT * 8L;
    long seen = memory.getPlain(offset);
    long wanted = Lanes.with(seen, index % Lanes.COUNT, hint(hash));
    if (wanted != seen) {
      memory.compareAndSet(offset, seen, wanted);
    }
  }

  /** Returns the keys that one set holds. Racers can insert a key twice; it is listed once. */
  public List<byte[]> keys(long set) {
    List<byte[]> keys = new ArrayList<>();
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      byte[] key = slots.read(slot(setAt(set), index));
      if (key != null && !isAmong(keys, key)) {
        keys.add(key);
      }
    }
    return keys;
  }

  /** Passes on the hash of each key held, without reading the keys. One may come twice. */
  void forEachHash(LongConsumer action) {
    for (long set = 0; set < sets; set++) {
      for (int index = 0; index < SLOTS_PER_SET; index++) {
        long slot = slot(setAt(set), index);
        long control = slots.control(slot);
        long hash = slots.hash(slot);
        if (slots.holds(slot, control, hash)) {
          action.accept(hash);
        }
      }
    }
  }

  /** Returns the share of the slots that hold a key. */
  public double fill() {
    long held = LongStream.range(0, sets).map(set -> keys(set).size()).sum();
    return (double) held / (double) (sets * SLOTS_PER_SET);
  }

  private static boolean isAmong(List<byte[]> keys, byte[] key) {
    for (byte[] other : keys) {
      if (Arrays.equals(other, key)) {
        return true;
      }
    }
    return false;
  }

  /** Read after {@link #keys}, this covers every key that was evicted during that scan. */
  public long highestFloor() {
    return LongStream.range(0, sets).map(this::floor).max().orElseThrow();
  }

  /**
   * Adds another sketch of the same shape, one set at a time so that it needs little heap. It reads
   * counts, then a set's keys, then its floor, so that each covers what the one before it saw.
   */
  public void merge(Candidates source, KeyHasher hasher) {
    counters.merge(source.counters);
    VarHandle.fullFence();
    KeyView view = new KeyView();
    for (long set = 0; set < sets; set++) {
      List<byte[]> keys = source.keys(set);
      // A key that is absent from both sets has at most the sum of their floors.
      CounterWords.addSaturating(memory, setAt(set), source.floor(set));
      for (byte[] key : keys) {
        offer(view.setStored(key, key.length, hasher));
      }
    }
  }

  private long floor(long set) {
    return floorAt(setAt(set));
  }

  private long floorAt(long set) {
    return Counts.clamp(memory.getVolatile(set));
  }

  private long setOf(long hash) {
    // Not the high bits, which chose row 0's counter.
    return setAt(Hashes.reduce(hash << Integer.SIZE, sets));
  }

  private long setAt(long set) {
    return base + set * setBytes(slots.maxKeyBytes());
  }

  private long slot(long set, int index) {
    return set + FIRST_SLOT + (long) index * KeySlots.slotBytes(slots.maxKeyBytes());
  }

  private static long hint(long hash) {
    return hash >>> 48;
  }
}
