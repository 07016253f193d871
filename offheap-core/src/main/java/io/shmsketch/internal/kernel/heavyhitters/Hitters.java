package io.shmsketch.internal.kernel.heavyhitters;

import static io.shmsketch.internal.kernel.heavyhitters.HitterShape.SLOTS_PER_SET;
import static io.shmsketch.internal.window.WindowClock.lapOf;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.window.WindowClock;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Counts keys, and keeps the bytes of the heaviest. Each add goes to one of two places, with one
 * CAS. A key that has a slot in the {@link KeySets} is counted there, exactly. Any other is counted
 * in the {@link LightCounts}, which may overcount it. A key has at least the first count, and at
 * most the sum of both, which is its estimate.
 *
 * <p>No key has more weight in the light counts than its set's floor. An add that would break this
 * tries to get the key a slot:
 *
 * <ol>
 *   <li>Take a slot that is vacant, or whose writer seems to have died, and publish the key there
 *       with the add's weight. A kill leaves the slot for the next writer.
 *   <li>If there is none, find the lowest estimate in the set. Unless the key is clearly heavier,
 *       raise the floor, and count the key as light.
 *   <li>Freeze the lowest key's count by CAS, which fails if an add has raised it.
 *   <li>Raise the floor, add that count to the light ones, and only then take the slot as in step
 *       1. After a kill the next writer does this, perhaps for a second time, which overcounts that
 *       key.
 * </ol>
 *
 * <p>So weight is never absent from both places, and a reader finds all of it if it reads the slots
 * first. Who gets a slot decides only what a report can name, and never whether its bounds hold.
 * The model is heavy-hitters.pml.
 *
 * <p>A sliding window has a table for each slice, so the methods here take the <em>epoch</em> of a
 * slice (see {@link WindowClock}). Nobody clears a table when its turn comes again: whatever has
 * another lap counts as empty, and a writer checks that its epoch has not expired before it
 * replaces such a thing. Without a window the epoch is always {@link #ONLY_EPOCH}.
 */
public final class Hitters {
  public static final long ONLY_EPOCH = 0;

  private static final int MAX_ATTEMPTS = 256;
  private static final int PATIENCE_SPINS = 1000;

  final HitterShape shape;
  final KeySets sets;
  final LightCounts light;
  private final KeySlots slots;
  private final Memory memory;
  private final boolean farFromCache;
  private final @Nullable WindowClock window;

  /** Says whether what has just been read in an epoch's table may belong to a later lap. */
  private final LongPredicate hasExpired;

  /** Uses the tables from {@code base}: one, or as many as a window has slots. */
  public Hitters(Memory memory, long base, HitterShape shape, @Nullable WindowClock window) {
    this.memory = memory;
    this.shape = shape;
    this.farFromCache = Memory.dwarfsCache(shape.bytes());
    this.window = window;
    this.hasExpired =
        epoch -> window != null && window.movedFrom(epoch) && window.hasExpired(epoch);
    this.sets = new KeySets(memory, base, shape, hasExpired);
    this.slots = sets.slots;
    this.light = new LightCounts(memory, base, shape, window != null, hasExpired);
  }

  /**
   * Counts a key by its hash, which is all that nearly every add needs. If this returns false it
   * has counted nothing, and the caller goes on to {@link #admit}.
   */
  public boolean tryAdd(long hash, long weight, long epoch) {
    long set = sets.setAt(sets.numberOf(hash), epoch);
    long lap = lapOf(epoch);
    long line = light.lineOf(hash);
    // Whether a key is held cannot be predicted, so the line's cache miss starts before that is
    // known.
    memory.prefetch(light.lineAt(line, epoch));
    return sets.add(set, KeySlots.COUNT, hash, lap, weight)
        || light.add(line, LightCounts.fingerprintOf(hash), weight, epoch, sets.floor(set, lap));
  }

  /**
   * Counts a key, in a slot if it has one or deserves one. If the epoch has expired it may write
   * nothing.
   *
   * @param doubt how much of the weight may not be the key's own
   */
  public void admit(KeyView key, long weight, long doubt, long epoch) {
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      if (tryAdmit(key, weight, doubt, epoch)) {
        return;
      }
    }
    addLight(key.hash(), weight, epoch); // always safe, and it bounds the time
  }

  private boolean tryAdmit(KeyView key, long weight, long doubt, long epoch) {
    long hash = key.hash();
    long lap = lapOf(epoch);
    long set = sets.setAt(sets.numberOf(hash), epoch);
    int vacant = 0;
    long control = 0;
    for (; vacant < SLOTS_PER_SET; vacant++) {
      control = slots.control(KeySets.slotAt(set, vacant));
      if (!KeySlots.isLive(control, lap)) {
        break;
      }
    }
    // This comes second, so that racers with the same key meet at one vacant slot, or here.
    if ((doubt == 0 || sets.add(set, KeySlots.DOUBT, hash, lap, doubt))
        && sets.add(set, KeySlots.COUNT, hash, lap, weight)) {
      return true;
    }
    if (vacant == SLOTS_PER_SET) {
      return tryEvict(set, key, weight, doubt, epoch);
    }
    if (hasExpired.test(epoch)) {
      return true;
    }
    if (KeySlots.isBeingWritten(control)) {
      awaitChange(KeySets.slotAt(set, vacant), control);
    }
    return sets.write(vacant, control, key, weight, doubt, epoch);
  }

  private boolean tryEvict(long set, KeyView key, long weight, long doubt, long epoch) {
    long lap = lapOf(epoch);
    int victim = 0;
    long lowest = Long.MAX_VALUE;
    for (int index = 0; index < SLOTS_PER_SET && lowest != 0; index++) {
      long estimate = estimateOfSlot(KeySets.slotAt(set, index), epoch, lowest);
      if (estimate < lowest) {
        lowest = estimate;
        victim = index;
      }
    }
    if (Counts.plus(lightEstimate(key.hash(), epoch), weight)
        <= Counts.plus(withMargin(lowest), 1)) {
      addLight(key.hash(), weight, epoch);
      return true;
    }
    long slot = KeySets.slotAt(set, victim);
    long control = slots.control(slot);
    long count = slots.get(slot, KeySlots.COUNT, control);
    long hash = slots.get(slot, KeySlots.HASH, control);
    if (count < 0) {
      awaitChange(slot, control);
    }
    if (!KeySlots.isLive(control, lap)
        || !slots.stillHas(slot, control)
        || (count >= 0 && (count > lowest || !slots.freeze(slot, control, count)))) {
      return false;
    }
    addLight(hash, count & ~KeySlots.FROZEN, epoch);
    return sets.write(victim, control, key, weight, doubt, epoch);
  }

  /**
   * Returns the estimate of a slot's key, or any count that is at least {@code enough}. It is 0 for
   * a slot that is frozen or changing hands, since that one is to go first.
   */
  private long estimateOfSlot(long slot, long epoch, long enough) {
    long control = slots.control(slot);
    long count = slots.get(slot, KeySlots.COUNT, control);
    if (count < 0 || !KeySlots.isLive(control, lapOf(epoch))) {
      return 0;
    }
    long estimate =
        count >= enough
            ? count
            : Counts.plus(count, lightEstimate(slots.get(slot, KeySlots.HASH, control), epoch));
    return slots.stillHas(slot, control) ? estimate : 0;
  }

  /** Gives the owner of a slot time to finish. It is most likely running. */
  private void awaitChange(long slot, long control) {
    for (int spin = 0; spin < PATIENCE_SPINS && slots.control(slot) == control; spin++) {
      Thread.onSpinWait();
    }
  }

  /** Counts a key as light, after raising its floor as far as that takes. */
  void addLight(long hash, long weight, long epoch) {
    long set = sets.setAt(sets.numberOf(hash), epoch);
    long fingerprint = LightCounts.fingerprintOf(hash);
    while (weight != 0
        && !light.add(
            light.lineOf(hash), fingerprint, weight, epoch, sets.floor(set, lapOf(epoch)))) {
      long needed = Counts.plus(lightEstimate(hash, epoch), weight);
      if (!sets.raiseFloor(set, epoch, Math::max, withMargin(needed))) {
        return;
      }
    }
  }

  /** Without a margin, almost the next add would pass a floor again, or win a slot back. */
  private static long withMargin(long count) {
    return Counts.plus(count, count >>> 3);
  }

  /**
   * Returns the most that a key has in a slice. The caller has refreshed the memory.
   *
   * @param afterCrash whether to allow for a machine crash. The disk may have kept an eviction and
   *     lost the light count that came of it. The floor covers that, and is on the page of the
   *     slots
   */
  public long estimate(long hash, long epoch, boolean afterCrash) {
    long held = sets.count(sets.setAt(sets.numberOf(hash), epoch), hash, lapOf(epoch));
    VarHandle.acquireFence();
    return Counts.plus(held, outsideSlots(hash, epoch, afterCrash));
  }

  /** As {@link #estimate}, for all the slices that are live at an epoch. */
  public long estimateInWindow(long hash, long now, boolean afterCrash) {
    WindowClock clock = Objects.requireNonNull(window);
    boolean isLarge = !Memory.fitsCache(shape.bytes() * clock.ring());
    for (int slot = 0; isLarge && slot < clock.ring(); slot++) {
      prefetch(hash, slot);
    }
    long estimate = 0;
    for (int slot = 0; slot < clock.ring(); slot++) {
      long epoch = WindowClock.epochIn(slot, now);
      estimate = Counts.plus(estimate, epoch < 0 ? 0 : estimate(hash, epoch, afterCrash));
    }
    return estimate;
  }

  /** Returns the most that a key has in a slice, apart from what its slots have counted. */
  long outsideSlots(long hash, long epoch, boolean afterCrash) {
    long floor = sets.floor(sets.setAt(sets.numberOf(hash), epoch), lapOf(epoch));
    long count = floor == 0 ? 0 : Counts.lower(floor, lightEstimate(hash, epoch));
    return afterCrash ? Counts.plus(count, floor) : count;
  }

  private long lightEstimate(long hash, long epoch) {
    long line = light.lineOf(hash);
    return Counts.plus(
        light.count(line, LightCounts.fingerprintOf(hash), epoch), light.shift(line, epoch));
  }

  /** Returns what counts for every key of a line. */
  long shift(long line, long epoch, boolean afterCrash) {
    return Counts.plus(
        light.shift(line, epoch), afterCrash ? highestFloor(line, shape.lines(), epoch) : 0);
  }

  /** Returns the highest floor of the sets that share keys with one of so many sets or lines. */
  long highestFloor(long number, long count, long epoch) {
    long highest = 0;
    long last = HitterShape.lastSharing(number, count, shape.sets());
    for (long set = HitterShape.firstSharing(number, count, shape.sets()); set <= last; set++) {
      highest = Math.max(highest, sets.floor(sets.setAt(set, epoch), lapOf(epoch)));
    }
    return highest;
  }

  /** Starts the cache misses for a key's set, its line and that line's shift. */
  public void prefetch(long hash, long epoch) {
    memory.prefetch(sets.setAt(sets.numberOf(hash), epoch));
    memory.prefetch(light.lineAt(light.lineOf(hash), epoch));
    memory.prefetch(light.shiftAt(light.lineOf(hash), epoch));
  }

  /** As {@link #prefetch(long, long)}, if the table is so large that it pays for a single key. */
  public void prefetchIfLarge(long hash, long epoch) {
    if (farFromCache) {
      prefetch(hash, epoch);
    }
  }

  /** As {@link #prefetch(long, long)}, for a group, unless the table is small. */
  public void prefetch(HashGroup group, long epoch) {
    int size = Memory.fitsCache(shape.bytes()) ? 0 : group.size();
    for (int i = 0; i < size; i++) {
      prefetch(group.hashes()[i], epoch);
    }
  }
}
