package io.shmsketch.internal.kernel.heavyhitters;

import static io.shmsketch.internal.kernel.heavyhitters.LightCounts.ENTRIES;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import java.lang.invoke.VarHandle;

/**
 * Puts what a table of {@link Hitters} holds into another with as many lines, while writers go on.
 * Like every reader it takes the slots before the light counts.
 */
public final class HitterCopies {
  private final Hitters target;
  private final KeyHasher hasher;
  private final HeldSlots held = new HeldSlots();
  private final KeyView view = new KeyView();
  private final long[] fingerprints = new long[ENTRIES];
  private final long[] counts = new long[ENTRIES];

  public HitterCopies(Hitters target, KeyHasher hasher) {
    this.target = target;
    this.hasher = hasher;
  }

  /**
   * Fills an empty table of the same shape that nobody else can see yet. Everything keeps its
   * place, so the same adds give the same answers in both afterwards. What a machine crash has left
   * is merged instead, which also keeps the counts of keys whose bytes are lost.
   */
  public void copy(Hitters source, long epoch, boolean afterCrash) {
    if (afterCrash) {
      merge(source, epoch, epoch, true);
      return;
    }
    for (long set = 0; set < source.shape.sets(); set++) {
      held.read(source.sets, set, epoch);
      for (int i = 0; i < held.size; i++) {
        // A key that has just been evicted is in the light counts by now.
        byte[] key = source.sets.key(held.hashes[i], held.indices[i], epoch, hasher);
        if (key != null) {
          target.sets.write(held.indices[i], 0, viewOf(key), held.counts[i], held.doubts[i], epoch);
        }
      }
    }
    for (long line = 0; line < source.shape.lines(); line++) {
      source.light.read(line, epoch, fingerprints, counts);
      for (int index = 0; index < ENTRIES; index++) {
        target.light.put(line, index, epoch, fingerprints[index], counts[index]);
      }
      addToAll(line, source.light.shift(line, epoch), epoch);
    }
    addFloors(source, epoch, epoch);
  }

  /**
   * Adds a table to one that may be in use.
   *
   * @param afterCrash whether a machine crash may have lost parts of the source's counts
   */
  public void merge(Hitters source, long from, long to, boolean afterCrash) {
    for (long set = 0; set < source.shape.sets(); set++) {
      held.read(source.sets, set, from);
      for (int i = 0; i < held.size; i++) {
        byte[] key = source.sets.key(held.hashes[i], held.indices[i], from, hasher);
        if (key != null) {
          add(key, held.counts[i], held.doubts[i], to);
        } else if (afterCrash) {
          target.addLight(held.hashes[i], held.counts[i], to);
        }
      }
    }
    for (long line = 0; line < source.shape.lines(); line++) {
      source.light.read(line, from, fingerprints, counts);
      // Any key of the line may have the lowest count, so that part goes to them all.
      long lowest = Long.MAX_VALUE;
      for (long count : counts) {
        lowest = Math.min(lowest, count);
      }
      addToAll(line, Counts.plus(lowest, source.shift(line, from, afterCrash)), to);
      for (int index = 0; index < ENTRIES; index++) {
        if (counts[index] > lowest) {
          target.light.add(line, fingerprints[index], counts[index] - lowest, to, Long.MAX_VALUE);
        }
      }
    }
    addFloors(source, from, to);
    if (afterCrash) { // The source's floors cover what it has lost once more.
      addFloors(source, from, to);
    }
  }

  /**
   * This comes last. Were a floor raised before the counts that it covers, the target's own writers
   * could use up that room.
   */
  private void addFloors(Hitters source, long from, long to) {
    VarHandle.acquireFence();
    for (long set = 0; set < target.shape.sets(); set++) {
      addToFloor(set, source.highestFloor(set, target.shape.sets(), from), to);
    }
  }

  /** Says that each key of a set may have so much more in the light counts. */
  public void addToFloor(long set, long weight, long epoch) {
    target.sets.raiseFloor(target.sets.setAt(set, epoch), epoch, Counts::plus, weight);
  }

  /** Counts a key, of whose weight a part may not be its own. */
  public void add(byte[] key, long weight, long doubt, long epoch) {
    target.admit(viewOf(key), weight, doubt, epoch);
  }

  /** Raises the estimates of all the keys of a line. */
  public void addToAll(long line, long weight, long epoch) {
    target.light.addToShift(line, epoch, weight);
  }

  private KeyView viewOf(byte[] key) {
    return view.setStored(key, key.length, hasher);
  }
}
