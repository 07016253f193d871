package io.shmsketch.internal.format;

import io.shmsketch.internal.memory.Memory;

/**
 * The words of the header that change, though rarely. A checksum could not be kept in step with
 * them without a lock, so each word checks itself: it is 56 bits of value, under a byte that is the
 * XOR of the other seven.
 */
public final class StatusWords {
  /** Zero while the sketch is live. Otherwise who is rebuilding, replacing or deleting it. */
  public static final int CLAIM = HeaderBytes.STATUS_OFFSET;

  /** See {@link Seal}. */
  public static final int SEAL = CLAIM + Long.BYTES;

  /** See {@link Seal}. */
  public static final int BOOT = SEAL + Long.BYTES;

  /** The length of a sketch that has grown, or zero. See {@link Growth}. */
  public static final int LENGTH = BOOT + Long.BYTES;

  /** While the file is frozen for a rebuild, when its rebuilder last showed that it is running. */
  public static final int PULSE = LENGTH + Long.BYTES;

  /** In a single-writer sketch, a value that differs for each writer. Otherwise zero. */
  public static final int WRITER = PULSE + Long.BYTES;

  static final int END = WRITER + Long.BYTES;

  public static final long VALUE_MASK = -1L >>> Byte.SIZE;

  private StatusWords() {}

  public static long get(Memory memory, int offset) {
    return memory.getVolatile(offset) & VALUE_MASK;
  }

  public static void set(Memory memory, int offset, long value) {
    memory.putVolatile(offset, encode(value));
  }

  public static boolean compareAndSet(Memory memory, int offset, long expected, long value) {
    return memory.compareAndSetAtomically(offset, encode(expected), encode(value));
  }

  /** Returns whether a word's check byte matches its value. */
  public static boolean isIntact(long word) {
    return word == encode(word & VALUE_MASK);
  }

  /** Returns the word that holds a value. */
  public static long encode(long value) {
    long parity = value ^ (value << 32);
    parity ^= parity << 16;
    parity ^= parity << 8;
    return value | (parity & ~VALUE_MASK);
  }
}
