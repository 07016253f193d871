package io.shmsketch.internal.key;

import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Compares a key in an array with one that a table has stored as words padded with zeros. */
public final class KeyWords {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private KeyWords() {}

  /**
   * Returns whether the words at an offset, each XORed with a mask, are a key. The padding hides
   * trailing zero bytes, so the caller compares the lengths first. Reads plainly.
   */
  public static boolean match(
      Memory memory, long offset, long mask, byte[] key, int start, int length) {
    if (length == 0) {
      return true;
    }
    // Setting up a loop costs more than a short key's few words, so those are compared without one.
    int last = (length - 1) & -Long.BYTES;
    long differing = memory.getPlain(offset + last) ^ mask ^ lastWord(key, start, length);
    if (last > 0) {
      int before = last - Long.BYTES;
      differing |= memory.getPlain(offset) ^ mask ^ (long) WORDS.get(key, start);
      differing |= memory.getPlain(offset + before) ^ mask ^ (long) WORDS.get(key, start + before);
      for (int at = Long.BYTES; at < before; at += Long.BYTES) {
        differing |= memory.getPlain(offset + at) ^ mask ^ (long) WORDS.get(key, start + at);
      }
    }
    return differing == 0;
  }

  /** Returns a key's last one to eight bytes, and reads nothing outside its array. */
  private static long lastWord(byte[] key, int start, int length) {
    int end = start + length;
    if (end >= Long.BYTES) {
      return (long) WORDS.get(key, end - Long.BYTES) >>> (Byte.SIZE * (-length & 7));
    }
    long word = 0;
    for (int at = end - 1; at >= start; at--) {
      word = word << Byte.SIZE | (key[at] & 0xFF);
    }
    return word;
  }
}
