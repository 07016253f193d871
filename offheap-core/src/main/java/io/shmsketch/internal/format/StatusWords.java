package io.shmsketch.internal.format;

import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;

/**
 * The half of the header that changes, though rarely. A checksum could not be kept in step without
 * a lock, so each word checks itself: 56 bits of value under a byte that is the XOR of the other
 * seven. Unused words are zero.
 */
public final class StatusWords {
  /** Zero while the sketch is live. Otherwise says who is replacing or deleting it. */
  public static final int CLAIM = Header.FIXED_BYTES;

  /** See {@link Seal}. */
  public static final int SEAL = CLAIM + Long.BYTES;

  /** See {@link Seal}. */
  public static final int BOOT = SEAL + Long.BYTES;

  private static final int UNUSED = BOOT + Long.BYTES;

  public static final long VALUE_MASK = -1L >>> Byte.SIZE;

  private StatusWords() {}

  public static long get(Memory memory, int offset) {
    return memory.getVolatile(offset) & VALUE_MASK;
  }

  public static void set(Memory memory, int offset, long value) {
    memory.putVolatile(offset, encode(value));
  }

  public static boolean compareAndSet(Memory memory, int offset, long expected, long value) {
    return memory.compareAndSet(offset, encode(expected), encode(value));
  }

  public static void check(Memory memory) throws SketchFormatException {
    for (int offset = CLAIM; offset < Header.BYTES; offset += Long.BYTES) {
      long word = memory.getVolatile(offset);
      if (word != (offset < UNUSED ? encode(word & VALUE_MASK) : 0)) {
        throw new SketchFormatException("damaged header: bad status word at byte " + offset);
      }
    }
  }

  private static long encode(long value) {
    long parity = value ^ (value << 32);
    parity ^= parity << 16;
    parity ^= parity << 8;
    return value | (parity & ~VALUE_MASK);
  }
}
