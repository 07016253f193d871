package io.shmsketch.internal.chain;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.memory.Memory;

/**
 * What both kinds of hash chain have in common. A <em>head</em> is a word that refers to the newest
 * record of a chain, and each record links to the next older one. A key is added by one CAS of its
 * head, which is why exactly one caller wins.
 */
public final class Chains {
  /** Stands for no record, and ends a chain. */
  public static final long NONE = 0;

  /** A head with this bit is <em>sealed</em>: it never changes again. */
  static final long SEALED = 1L << 63;

  /** Marks a frozen table. It is a pattern, so that a damaged word is not mistaken for it. */
  static final long FROZEN = 0x4E45_5A4F_5246_0000L;

  private Chains() {}

  /** Seals a head, unless somebody has, and returns its final value. */
  static long seal(Memory memory, long offset) {
    long head;
    do {
      head = memory.getVolatile(offset);
    } while (!isSealed(head) && !memory.compareAndSet(offset, head, head | SEALED));
    return head | SEALED;
  }

  static boolean isSealed(long head) {
    return head < 0;
  }

  /** Returns the error for an add whose head is sealed, with no newer head to go on to. */
  static IllegalStateException sealedError(boolean frozen) {
    return frozen
        ? new SketchRetiredException()
        : new SketchDamagedException("a chain is sealed for no reason");
  }

  /**
   * Keeps a walk from following a damaged chain in a circle, by Brent's method: it remembers the
   * record of each step that is a power of two, and meets that record again if there is a circle.
   *
   * @param mark what the previous step returned, or {@link #NONE}
   * @param step counts from 1
   */
  static long checkForCircle(long mark, long record, long step) {
    if (record == mark) {
      throw new SketchDamagedException("a chain runs in a circle");
    }
    return (step & (step - 1)) == 0 ? record : mark;
  }

  /** Returns a length rounded up to whole words. */
  static long padded(long bytes) {
    return (bytes + Long.BYTES - 1) & -Long.BYTES;
  }
}
