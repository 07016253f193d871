package io.shmsketch.internal.kernel.heavyhitters;

import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Slots that each hold one key of many words. A writer may die while it fills a slot, so any other
 * writer may take the slot over at any time. Even so, no reader sees a mixture of two keys.
 *
 * <p>A slot is a control word and then cells, which are words with four bytes of data each: the
 * hash's low half, its high half, the key's length, and the key. The control word is a generation
 * (32 bits), which rises whenever the slot changes hands, a count of rescues from eviction (30),
 * and a state (2). Every cell carries the generation that wrote it above its data.
 *
 * <p>Above the length is a <em>stamp</em> of 21 bits, by which a sliding window tells the keys of
 * one lap from those that an earlier lap left behind. Without a window it is 0.
 *
 * <p>A writer loads a cell, checks that the slot is still its own, and then CASes the cell. So a
 * writer that was stopped and wakes late cannot overwrite its successor's key. With plain stores
 * under a sequence lock, it could.
 */
public record KeySlots(Memory memory, int maxKeyBytes) {
  static final int FREE = 0;
  static final int WRITING = 1;
  static final int LIVE = 2;
  static final int DOOMED = 3;

  private static final long STATE_MASK = 3;
  private static final long LOW_HALF = 0xFFFF_FFFFL;
  private static final long RESCUE = STATE_MASK + 1;
  private static final long GENERATION = 1L << Integer.SIZE;

  private static final int LENGTH_BITS = 11;

  private static final int HASH_LOW = Long.BYTES;
  private static final int HASH_HIGH = HASH_LOW + Long.BYTES;
  private static final int LENGTH = HASH_HIGH + Long.BYTES;
  private static final int KEY = LENGTH + Long.BYTES;

  public static int slotBytes(int maxKeyBytes) {
    return KEY + BitUtil.align(maxKeyBytes, Integer.BYTES) * 2;
  }

  public long control(long slot) {
    return memory.getVolatile(slot);
  }

  static int state(long control) {
    return (int) (control & STATE_MASK);
  }

  public static boolean holdsKey(long control) {
    return state(control) >= LIVE;
  }

  static long doomed(long control) {
    return control | DOOMED;
  }

  /** The higher rescue count fails the CAS of an evictor that read the estimate before. */
  static long rescued(long control) {
    return (control & ~LOW_HALF) | ((control + RESCUE) & LOW_HALF & ~STATE_MASK) | LIVE;
  }

  static long nextGeneration(long control, int state) {
    return (control & ~LOW_HALF) + GENERATION + state;
  }

  boolean change(long slot, long expected, long control) {
    return memory.compareAndSet(slot, expected, control);
  }

  /** Returns whether the slot, when it had this control word, held a key with this hash. */
  boolean holds(long slot, long control, long hash) {
    long generation = control & ~LOW_HALF;
    return holdsKey(control)
        && memory.getPlain(slot + HASH_LOW) == (generation | (hash & LOW_HALF))
        && memory.getPlain(slot + HASH_HIGH) == (generation | (hash >>> Integer.SIZE));
  }

  /** Returns whether the slot, when it had this control word, held a key with this stamp. */
  boolean hasStamp(long slot, long control, long stamp) {
    return data(slot + LENGTH, control) >>> LENGTH_BITS == stamped(stamp, 0) >>> LENGTH_BITS;
  }

  private static long stamped(long stamp, int length) {
    return (stamp << LENGTH_BITS | length) & LOW_HALF;
  }

  /** Returns the hash in a slot. It is the key's only while the control word stays the same. */
  long hash(long slot) {
    return (memory.getVolatile(slot + HASH_LOW) & LOW_HALF)
        | (memory.getVolatile(slot + HASH_HIGH) << Integer.SIZE);
  }

  /** Takes a slot and publishes a key in it. Returns false if somebody else took it. */
  public boolean write(long slot, long control, long hash, KeyView key, long stamp) {
    long mine = nextGeneration(control, WRITING);
    boolean owned =
        change(slot, control, mine)
            && writeCell(slot, HASH_LOW, mine, hash)
            && writeCell(slot, HASH_HIGH, mine, hash >>> Integer.SIZE)
            && writeCell(slot, LENGTH, mine, stamped(stamp, key.length()));
    for (int at = 0; owned && at < key.length(); at += Integer.BYTES) {
      owned = writeCell(slot, KEY + 2 * at, mine, key.wordAt(at));
    }
    return owned && change(slot, mine, mine - WRITING + LIVE);
  }

  private boolean writeCell(long slot, int cell, long mine, long data) {
    while (true) {
      long seen = memory.getVolatile(slot + cell);
      if (control(slot) != mine) {
        return false;
      }
      if (memory.compareAndSet(slot + cell, seen, (mine & ~LOW_HALF) | (data & LOW_HALF))) {
        return true;
      }
    }
  }

  /** Returns the key in a slot, or null if it has none of this stamp or loses it meanwhile. */
  public byte @Nullable [] read(long slot, long stamp) {
    long control = control(slot);
    long length = data(slot + LENGTH, control) - stamped(stamp, 0);
    if (!holdsKey(control) || length < 0 || length > maxKeyBytes) {
      return null;
    }
    byte[] key = new byte[(int) length];
    long data = 0;
    for (int at = 0; at < key.length; at++) {
      data = at % Integer.BYTES == 0 ? data(slot + KEY + 2L * at, control) : data >>> Byte.SIZE;
      if (data < 0) {
        return null;
      }
      key[at] = (byte) data;
    }
    return key;
  }

  /** Returns a cell's data, or -1 if another generation wrote it. */
  private long data(long cell, long control) {
    long word = memory.getVolatile(cell);
    return ((word ^ control) & ~LOW_HALF) == 0 ? word & LOW_HALF : -1;
  }
}
