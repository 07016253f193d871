package io.shmsketch.internal.table;

import static io.shmsketch.internal.table.Spans.ADDRESS_BITS;
import static io.shmsketch.internal.table.Spans.ADDRESS_MASK;

import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.BitUtil;

/**
 * A private copy of the bytes of one bucket, which are its entries in a row. An entry is named by
 * its offset in the copy.
 *
 * <p>An entry is a word with its deadline and two lengths, and then its key and its value, each
 * padded with zeros to whole words. A long key or value would be copied whenever a neighbour
 * changed, so it lies <em>outside</em>, in a block of its own. The entry then has the key's hash in
 * place of the key, and that block's address and the key's length in place of the value.
 */
final class Entries {
  /** The deadline of an entry that never expires. */
  static final long NEVER = (1L << 45) - 1;

  static final int OUTSIDE_BYTES = 3 * Long.BYTES;

  static final int MAX_INSIDE_BYTES = 128;

  private static final int KEY_SHIFT = 45;
  private static final int VALUE_SHIFT = KEY_SHIFT + Byte.SIZE;
  private static final int LENGTH_MASK = 0xFF;
  private static final long OUTSIDE = 1L << 63;

  /** Even an entry whose lengths are damaged ends within this many bytes. */
  private static final int SLACK = bytes(LENGTH_MASK, LENGTH_MASK);

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  byte[] bytes = new byte[4096];

  int length;

  static boolean fitsInside(int keyBytes, int valueBytes) {
    return padded(keyBytes) + padded(valueBytes) <= MAX_INSIDE_BYTES;
  }

  static int bytes(int keyBytes, int valueBytes) {
    return Long.BYTES + padded(keyBytes) + padded(valueBytes);
  }

  /** Returns the word with which an entry starts. */
  static long firstWord(long deadline, int keyBytes, int valueBytes) {
    return deadline | (long) keyBytes << KEY_SHIFT | (long) valueBytes << VALUE_SHIFT;
  }

  static int keyLengthIn(long first) {
    return (int) (first >>> KEY_SHIFT) & LENGTH_MASK;
  }

  static int valueLengthIn(long first) {
    return (int) (first >>> VALUE_SHIFT) & LENGTH_MASK;
  }

  /** Returns the size of the entry that starts with a word. */
  static int bytes(long first) {
    return bytes(keyLengthIn(first), valueLengthIn(first));
  }

  static long word(byte[] bytes, int at) {
    return (long) WORDS.get(bytes, at);
  }

  static void putWord(byte[] bytes, int at, long word) {
    WORDS.set(bytes, at, word);
  }

  /** Returns the longest bucket that the array can take. */
  int room() {
    return bytes.length - SLACK;
  }

  void reserve(int size) {
    if (size > room()) {
      bytes = Arrays.copyOf(bytes, BitUtil.findNextPositivePowerOfTwo(size + SLACK));
    }
  }

  /** Returns the offset after an entry. */
  int after(int entry) {
    int end = entry + bytes(first(entry));
    if (end > length) {
      throw Blocks.damaged();
    }
    return end;
  }

  int count() {
    int count = 0;
    for (int entry = 0; entry < length; entry = after(entry)) {
      count++;
    }
    return count;
  }

  long first(int entry) {
    return word(bytes, entry);
  }

  long deadline(int entry) {
    return first(entry) & NEVER;
  }

  boolean isOutside(int entry) {
    return first(entry) < 0;
  }

  int keyStart(int entry) {
    return entry + Long.BYTES;
  }

  int keyLength(int entry) {
    return keyLengthIn(first(entry));
  }

  int valueStart(int entry) {
    return keyStart(entry) + padded(keyLength(entry));
  }

  int valueLength(int entry) {
    return valueLengthIn(first(entry));
  }

  long outsideBlock(int entry) {
    return word(bytes, entry + 2 * Long.BYTES) & ADDRESS_MASK;
  }

  int outsideKeyLength(int entry) {
    return (int) (word(bytes, entry + 2 * Long.BYTES) >>> ADDRESS_BITS);
  }

  long hash(int entry, KeyHasher hasher) {
    return isOutside(entry)
        ? word(bytes, keyStart(entry))
        : hasher.hashStored(bytes, keyStart(entry), keyLength(entry));
  }

  /**
   * Returns the first entry from an offset on that has a key, or that is outside and may have it,
   * or else -1.
   */
  int find(KeyView key, int from) {
    int last = Math.max(0, key.length() - 1) & -Long.BYTES;
    long lastWord = key.wordAt(last);
    for (int entry = from, next; entry < length; entry = next) {
      next = after(entry);
      if (isOutside(entry)) {
        if (word(bytes, keyStart(entry)) == key.hash() && outsideKeyLength(entry) == key.length()) {
          return entry;
        }
      } else if (keyLength(entry) == key.length() && hasKey(entry, key, last, lastWord)) {
        return entry;
      }
    }
    return -1;
  }

  /** Keys often start alike, so the last word is compared first. */
  private boolean hasKey(int entry, KeyView key, int last, long lastWord) {
    int start = keyStart(entry);
    if (word(bytes, start + last) != lastWord) {
      return key.length() == 0;
    }
    for (int at = 0; at != last; at += Long.BYTES) {
      if (word(bytes, start + at) != word(key.array(), at)) {
        return false;
      }
    }
    return true;
  }

  void remove(int entry) {
    int end = after(entry);
    System.arraycopy(bytes, end, bytes, entry, length - end);
    length -= end - entry;
  }

  /** Adds a copy of another bucket's entry. */
  void add(Entries source, int entry) {
    int size = source.after(entry) - entry;
    reserve(length + size);
    System.arraycopy(source.bytes, entry, bytes, length, size);
    length += size;
  }

  void addInside(long deadline, KeyView key, byte[] value, int valueLength) {
    int entry = start(deadline, key.length(), valueLength);
    for (int at = 0, end = padded(key.length()); at != end; at += Long.BYTES) {
      putWord(bytes, keyStart(entry) + at, key.wordAt(at));
    }
    if (valueLength > 0) {
      putWord(bytes, length - Long.BYTES, 0);
      System.arraycopy(value, 0, bytes, valueStart(entry), valueLength);
    }
  }

  void addOutside(long deadline, KeyView key, long block) {
    int entry = start(OUTSIDE | deadline, Long.BYTES, Long.BYTES);
    putWord(bytes, keyStart(entry), key.hash());
    putWord(bytes, valueStart(entry), (long) key.length() << ADDRESS_BITS | block);
  }

  /** Gives an entry that is inside another deadline, and another value of the same length. */
  void overwrite(int entry, long deadline, byte[] value) {
    putWord(bytes, entry, (first(entry) & ~NEVER) | deadline);
    System.arraycopy(value, 0, bytes, valueStart(entry), valueLength(entry));
  }

  private int start(long deadline, int keyBytes, int valueBytes) {
    int entry = length;
    length += bytes(keyBytes, valueBytes);
    reserve(length);
    putWord(bytes, entry, firstWord(deadline, keyBytes, valueBytes));
    return entry;
  }

  static int padded(int bytes) {
    return (bytes + Long.BYTES - 1) & -Long.BYTES;
  }
}
