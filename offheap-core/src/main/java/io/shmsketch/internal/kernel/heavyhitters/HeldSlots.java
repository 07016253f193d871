package io.shmsketch.internal.kernel.heavyhitters;

import static io.shmsketch.internal.kernel.heavyhitters.HitterShape.SLOTS_PER_SET;

import io.shmsketch.internal.window.WindowClock;
import java.lang.invoke.VarHandle;

/** What the live slots of one set held when it was read. It is reused from set to set. */
final class HeldSlots {
  final int[] indices = new int[SLOTS_PER_SET];
  final long[] hashes = new long[SLOTS_PER_SET];
  final long[] counts = new long[SLOTS_PER_SET];
  final long[] doubts = new long[SLOTS_PER_SET];
  int size;

  private final long[] controls = new long[SLOTS_PER_SET];

  /**
   * Reads a set. A slot that changes hands meanwhile is left out, since its count has gone to the
   * light counts, which the caller reads afterwards. A doubt is raised before its count, and so is
   * read after it.
   */
  void read(KeySets sets, long number, long epoch) {
    KeySlots slots = sets.slots;
    long set = sets.setAt(number, epoch);
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      controls[index] = slots.memory().getPlain(KeySets.slotAt(set, index));
    }
    VarHandle.acquireFence();
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      long slot = KeySets.slotAt(set, index);
      counts[index] = slots.get(slot, KeySlots.COUNT, controls[index]) & ~KeySlots.FROZEN;
      hashes[index] = slots.get(slot, KeySlots.HASH, controls[index]);
    }
    VarHandle.acquireFence();
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      doubts[index] = slots.get(KeySets.slotAt(set, index), KeySlots.DOUBT, controls[index]);
    }
    VarHandle.acquireFence();
    size = 0;
    for (int index = 0; index < SLOTS_PER_SET; index++) {
      if (KeySlots.isLive(controls[index], WindowClock.lapOf(epoch))
          && slots.memory().getPlain(KeySets.slotAt(set, index)) == controls[index]) {
        indices[size] = index;
        hashes[size] = hashes[index];
        counts[size] = counts[index];
        doubts[size] = Math.max(0, Math.min(doubts[index], counts[index]));
        size++;
      }
    }
    VarHandle.acquireFence();
  }
}
