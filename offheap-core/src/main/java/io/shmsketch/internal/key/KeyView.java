package io.shmsketch.internal.key;

import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;
import io.shmsketch.internal.text.TextEncoder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * The bytes and the hash of one key, whatever form it came in, for a structure that keeps keys.
 *
 * <p>The bytes are a private copy. So a kernel has one form to handle, it can read whole words up
 * to the end, and a caller that changes its buffer meanwhile cannot make the bytes disagree with
 * the hash. The array grows to the longest key seen, and is then reused.
 *
 * <p>A view that a {@link KeyHasher} lends must be closed. One made with the constructor belongs to
 * its maker, and need not be.
 */
public final class KeyView extends Scratch {
  private static final ScratchPool<KeyView> POOL = new ScratchPool<>(KeyView::new);
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes = new byte[256];
  private int length;
  private long hash;

  /** Counts, modulo 2^16, how often a hasher has fetched this view from the pool. */
  char poolLoans;

  /** Working space that a table keeps with this view, so that a call borrows only one object. */
  public @Nullable Object companion;

  /** Creates a view for keys that are read back from a sketch. */
  public KeyView() {}

  static KeyView borrow() {
    return POOL.borrow();
  }

  public int length() {
    return length;
  }

  public long hash() {
    return hash;
  }

  /** Returns the array whose first {@link #length} bytes are the key. */
  public byte[] array() {
    return bytes;
  }

  /** Returns the 8 bytes from an offset inside the key, little-endian, with zeros past its end. */
  public long wordAt(int offset) {
    long word = (long) WORDS.get(bytes, offset);
    int left = length - offset;
    return left >= Long.BYTES ? word : word & ~(-1L << (left * Byte.SIZE));
  }

  /** Writes the key as words padded with zeros, into memory that nobody else can see yet. */
  public void copyTo(Memory memory, long offset) {
    // With < the compiler would unroll this, which costs more to set up than a few words take.
    for (int at = 0, end = (length + Long.BYTES - 1) & -Long.BYTES; at != end; at += Long.BYTES) {
      memory.putPlain(offset + at, wordAt(at));
    }
  }

  /**
   * Returns whether the words at an offset are those that {@link #copyTo} writes. The padding hides
   * trailing zero bytes, so the caller compares the lengths first. Reads plainly.
   */
  public boolean matches(Memory memory, long offset) {
    int last = (length - 1) & -Long.BYTES;
    if (last < 0 || memory.getPlain(offset + last) != wordAt(last)) { // Keys often start alike.
      return last < 0;
    }
    long differing = 0;
    for (int at = 0; at != last; at += Long.BYTES) {
      differing |= memory.getPlain(offset + at) ^ (long) WORDS.get(bytes, at);
    }
    return differing == 0;
  }

  public long asLong() {
    return asLong(bytes, length);
  }

  /** Returns the {@code long} that is the key in the first {@code length} bytes of an array. */
  public static long asLong(byte[] key, int length) {
    if (length != Long.BYTES) {
      throw new IllegalArgumentException("a key of " + length + " bytes is not a long");
    }
    return (long) WORDS.get(key, 0);
  }

  /** Becomes the first {@code length} bytes of an array. A stored key is not checked again. */
  public KeyView setStored(byte[] key, int length, KeyHasher hasher) {
    return set(key, 0, length, hasher.hashArray(key, 0, length));
  }

  /**
   * Returns an array with room for a key. Write the key at its start, then call {@link #filled}.
   */
  public byte[] reserve(int size) {
    if (bytes.length < size + Long.BYTES) { // a whole word may be read at the key's end
      bytes = new byte[BitUtil.findNextPositivePowerOfTwo(size + Long.BYTES)];
    }
    return bytes;
  }

  /** Becomes the key that has been written into the reserved array. */
  public KeyView filled(int length, KeyHasher hasher) {
    return withLengthAndHash(length, hasher.hashArray(bytes, 0, length));
  }

  /** Becomes a {@code long} key. */
  public KeyView set(long key, long hash) {
    WORDS.set(bytes, 0, key);
    return withLengthAndHash(Long.BYTES, hash);
  }

  /** Becomes a range of an array, whose hash is known. */
  public KeyView set(byte[] source, int offset, int length, long hash) {
    System.arraycopy(source, offset, reserve(length), 0, length);
    return withLengthAndHash(length, hash);
  }

  /** Writes text into the array, and returns its length in bytes. */
  int encode(CharSequence text, int chars) {
    return TextEncoder.encode(text, chars, reserve(chars * TextEncoder.MAX_BYTES_PER_CHAR), 0);
  }

  KeyView withLengthAndHash(int length, long hash) {
    this.length = length;
    this.hash = hash;
    return this;
  }
}
