package io.shmsketch;

import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyView;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;

/**
 * A reusable list of keys of any type, for the batch methods. Keys are copied in. Once it has grown
 * to its working size it allocates nothing. Not thread-safe.
 */
public final class KeyBatch {
  private static final int MAX_BYTES = 1 << 30;

  private byte[] bytes = new byte[1024];
  private int[] offsets = new int[64];
  private int count;

  /** Creates an empty batch. */
  public KeyBatch() {}

  /** Appends a key, and returns this batch. A batch holds up to 1 GiB. */
  public KeyBatch add(long key) {
    return append(KeyView.of(key, Sketch.MAX_KEY_BYTES));
  }

  /** As {@link #add(long)}, for text. */
  public KeyBatch add(CharSequence key) {
    return append(KeyView.of(key, Sketch.MAX_KEY_BYTES));
  }

  /** As {@link #add(long)}, for an array. */
  public KeyBatch add(byte[] key) {
    return add(key, 0, key.length);
  }

  /** As {@link #add(long)}, for a range of an array. */
  public KeyBatch add(byte[] key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a buffer's remaining bytes. */
  public KeyBatch add(ByteBuffer key) {
    return add(key, key.position(), key.remaining());
  }

  /** As {@link #add(long)}, for an absolute range of a buffer. */
  public KeyBatch add(ByteBuffer key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a whole Agrona buffer. */
  public KeyBatch add(DirectBuffer key) {
    return add(key, 0, key.capacity());
  }

  /** As {@link #add(long)}, for a range of an Agrona buffer. */
  public KeyBatch add(DirectBuffer key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a range of any other buffer. */
  public <S> KeyBatch add(S key, long offset, long length, KeyAccess<S> access) {
    int size = BufferAccess.checkKey(key, offset, length, access, Sketch.MAX_KEY_BYTES);
    int start = reserve(size);
    access.copyToByteArray(key, offset, bytes, start, size);
    offsets[++count] = start + size;
    return this;
  }

  /** Returns the number of keys. */
  public int size() {
    return count;
  }

  /** Removes all keys and keeps the space. */
  public void clear() {
    count = 0;
  }

  /** Returns the array that holds the keys, which the next {@code add} may replace. */
  public byte[] array() {
    return bytes;
  }

  /** Returns where a key starts in {@link #array}. */
  public int offset(int index) {
    return offsets[Objects.checkIndex(index, count)];
  }

  /** Returns a key's length in bytes. */
  public int length(int index) {
    return offsets[index + 1] - offset(index);
  }

  private KeyBatch append(KeyView key) {
    return add(key.array(), 0, key.length());
  }

  /** Makes room for one more key, and returns where it starts. */
  private int reserve(int length) {
    int start = offsets[count];
    if (start + length > MAX_BYTES) {
      throw new IllegalStateException("a batch holds at most 1 GiB of keys");
    }
    if (start + length > bytes.length) {
      bytes = Arrays.copyOf(bytes, BitUtil.findNextPositivePowerOfTwo(start + length));
    }
    if (count + 1 == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * offsets.length);
    }
    return start;
  }
}
