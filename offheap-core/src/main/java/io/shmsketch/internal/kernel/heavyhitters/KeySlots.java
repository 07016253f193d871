package io.shmsketch.internal.kernel.heavyhitters;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Slots that each hold one key and its count. A writer may die while it fills a slot, so any other
 * writer may take the slot over at any time. Even so, no reader sees a mixture of two keys, and no
 * weight goes to the wrong one.
 *
 * <p>A slot is a control word and three <em>cells</em>: the count, the key's hash, and the
 * <em>doubt</em>, which is the part of the count that may not be the key's own. The key's bytes are
 * further cells, elsewhere. The control word has a lap (32 bits), a generation that rises whenever
 * the slot changes hands (19), the key's length (11) and a state (2).
 *
 * <p>Each cell is stored XORed with a <em>pad</em>, which is a hash of the lap and the generation.
 * So a cell's word changes with the slot's key even if its data does not. A writer loads a cell,
 * checks the control word, and then CASes the cell. One that was stopped after the check, and wakes
 * when the slot has another key, fails that CAS. The model is key-cells.pml.
 */
record KeySlots(Memory memory, int maxKeyBytes) {
  static final int BYTES = 4 * Long.BYTES;

  static final int COUNT = Long.BYTES;
  static final int HASH = COUNT + Long.BYTES;
  static final int DOUBT = HASH + Long.BYTES;

  /** The top bit of a count says that its key is being evicted, and takes no more adds. */
  static final long FROZEN = Long.MIN_VALUE;

  private static final int WRITING = 1;
  private static final int LIVE = 2;
  private static final int STATE_BITS = 2;
  private static final int STATE = (1 << STATE_BITS) - 1;
  private static final int GENERATION_SHIFT = 13;
  private static final long GENERATION = 1L << GENERATION_SHIFT;
  private static final long GENERATIONS = (1L << Integer.SIZE) - GENERATION;

  long control(long slot) {
    return memory.getVolatile(slot);
  }

  /** Returns whether a slot with this control word holds a key of a lap. */
  static boolean isLive(long control, long lap) {
    return (control & (-1L << Integer.SIZE | STATE)) == (lap << Integer.SIZE | LIVE);
  }

  static boolean isBeingWritten(long control) {
    return (control & STATE) == WRITING;
  }

  private static long pad(long control) {
    return (control >>> GENERATION_SHIFT) * Hashes.GOLDEN;
  }

  /** Reads a cell plainly. The result counts only if the slot then {@link #stillHas} the word. */
  long get(long slot, int cell, long control) {
    return memory.getPlain(slot + cell) ^ pad(control);
  }

  boolean stillHas(long slot, long control) {
    VarHandle.acquireFence();
    return memory.getPlain(slot) == control;
  }

  /** Adds to the count or the doubt, if the slot holds a key with this hash that is not frozen. */
  boolean add(long slot, int cell, long hash, long lap, long weight) {
    Memory memory = this.memory;
    boolean alone = memory.seat() != null;
    while (true) {
      long seen = alone ? memory.getPlain(slot + cell) : memory.getVolatile(slot + cell);
      long control = memory.getPlain(slot);
      long count = seen ^ pad(control);
      if (!isLive(control, lap) || get(slot, HASH, control) != hash || count < 0) {
        return false;
      }
      long raised = Counts.plus(count, weight) ^ pad(control);
      if (alone) {
        memory.putAlone(slot + cell, raised);
        return true;
      }
      if (memory.compareAndSetAtomically(slot + cell, seen, raised)) {
        return true;
      }
    }
  }

  /** Returns the slot's count if it holds a key with this hash, and otherwise 0. */
  long countOf(long slot, long hash, long lap) {
    long control = control(slot);
    long count = get(slot, COUNT, control) & ~FROZEN;
    boolean holds = isLive(control, lap) && get(slot, HASH, control) == hash;
    return holds && stillHas(slot, control) ? count : 0;
  }

  /** Makes a count final, unless it has changed. */
  boolean freeze(long slot, long control, long count) {
    return memory.compareAndSet(
        slot + COUNT, count ^ pad(control), (count | FROZEN) ^ pad(control));
  }

  /** Takes a slot for a key. Returns its new control word, or 0 if somebody else came first. */
  long take(long slot, long control, long lap, KeyView key) {
    long mine =
        lap << Integer.SIZE
            | ((control + GENERATION) & GENERATIONS)
            | (long) key.length() << STATE_BITS
            | WRITING;
    return memory.compareAndSet(slot, control, mine) ? mine : 0;
  }

  /** Fills a slot that has been taken, and makes it live. Returns false if it was taken over. */
  boolean publish(long slot, long bytes, long mine, KeyView key, long count, long doubt) {
    boolean owned =
        put(slot, slot + COUNT, mine, count)
            && put(slot, slot + HASH, mine, key.hash())
            && put(slot, slot + DOUBT, mine, doubt);
    for (int at = 0; owned && at < key.length(); at += Long.BYTES) {
      owned = put(slot, bytes + at, mine, key.wordAt(at));
    }
    return owned && memory.compareAndSet(slot, mine, mine - WRITING + LIVE);
  }

  private boolean put(long slot, long offset, long mine, long data) {
    while (true) {
      long seen = memory.getVolatile(offset);
      if (control(slot) != mine) {
        return false;
      }
      if (memory.compareAndSet(offset, seen, data ^ pad(mine))) {
        return true;
      }
    }
  }

  /** Returns the key of a live slot, or null if it no longer has this control word. */
  byte @Nullable [] key(long slot, long bytes, long control) {
    int length = (int) ((control & (GENERATION - 1)) >>> STATE_BITS);
    byte[] key = new byte[Math.min(length, maxKeyBytes)];
    long data = 0;
    for (int at = 0; at < key.length; at++, data >>>= Byte.SIZE) {
      data = at % Long.BYTES == 0 ? get(bytes, at, control) : data;
      key[at] = (byte) data;
    }
    return stillHas(slot, control) ? key : null;
  }
}
