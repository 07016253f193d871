package io.shmsketch;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.text.TextEncoder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;

/**
 * A reusable list of keys for the batch methods. Keys are copied in, and may have any mixture of
 * forms, but a sketch that declares a {@link KeyType} refuses a whole batch for one key of the
 * other form. Once the batch has grown to its working size it allocates nothing. Not thread-safe.
 */
public final class KeyBatch {
  private static final int MAX_BYTES = 1 << 30;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes = new byte[1024];
  private int[] offsets = new int[64];
  private int count;

  // Which forms of key it holds, so that a sketch can refuse the batch without reading it.
  private boolean hasLong;
  private boolean hasNonLong;

  /** Creates an empty batch. */
  public KeyBatch() {}

  /** Appends a key, and returns this batch. A batch holds up to 1 GiB. */
  public KeyBatch add(long key) {
    int start = reserve(Long.BYTES);
    LONGS.set(bytes, start, key);
    hasLong = true;
    return finish(Long.BYTES);
  }

  /** As {@link #add(long)}, for text. */
  public KeyBatch add(CharSequence key) {
    int chars = Checks.keyLength(key.length(), Sketch.MAX_KEY_BYTES);
    int start = reserve(chars * TextEncoder.MAX_BYTES_PER_CHAR);
    finish(Checks.keyLength(TextEncoder.encode(key, chars, bytes, start), Sketch.MAX_KEY_BYTES));
    hasNonLong |= !TextEncoder.holdsBytes(key);
    return this;
  }

  /** As {@link #add(long)}, for an array. */
  public KeyBatch add(byte[] key) {
    return add(key, 0, key.length);
  }

  /** As {@link #add(long)}, for a range of an array. */
  public KeyBatch add(byte[] key, int offset, int length) {
    int start = reserveRange(offset, length, key.length);
    System.arraycopy(key, offset, bytes, start, length);
    return finish(length);
  }

  /** As {@link #add(long)}, for a buffer's remaining bytes. */
  public KeyBatch add(ByteBuffer key) {
    return add(key, key.position(), key.remaining());
  }

  /** As {@link #add(long)}, for an absolute range of a buffer. */
  public KeyBatch add(ByteBuffer key, int offset, int length) {
    int start = reserveRange(offset, length, key.limit());
    key.get(offset, bytes, start, length);
    return finish(length);
  }

  /** As {@link #add(long)}, for a whole Agrona buffer. */
  public KeyBatch add(DirectBuffer key) {
    return add(key, 0, key.capacity());
  }

  /** As {@link #add(long)}, for a range of an Agrona buffer. */
  public KeyBatch add(DirectBuffer key, int offset, int length) {
    int start = reserveRange(offset, length, key.capacity());
    key.getBytes(offset, bytes, start, length);
    return finish(length);
  }

  /** As {@link #add(long)}, for a range of any other buffer. */
  public <S> KeyBatch add(S key, long offset, long length, KeyAccess<S> access) {
    Objects.requireNonNull(key, "key");
    int size = Checks.keyLength(length, Sketch.MAX_KEY_BYTES);
    int start = reserve(size);
    access.copyToByteArray(key, offset, bytes, start, size);
    return finish(size);
  }

  /** As {@link #add(long)}, for a reusable key. */
  public KeyBatch add(Key key) {
    int start = reserve(key.length());
    key.copyTo(bytes, start);
    return finish(key.length());
  }

  /** Returns whether a sketch that declares this type of key accepts the form of every key here. */
  public boolean suits(KeyType type) {
    return type == KeyType.TEXT ? !hasLong : type == KeyType.UNDECLARED || !hasNonLong;
  }

  /** Returns the number of keys. */
  public int size() {
    return count;
  }

  /** Removes all keys and keeps the space. */
  public void clear() {
    count = 0;
    hasLong = false;
    hasNonLong = false;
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

  /** Counts the key that has been written into the reserved room. */
  private KeyBatch finish(int length) {
    offsets[count + 1] = offsets[count] + length;
    count++;
    hasNonLong |= length != Long.BYTES;
    return this;
  }

  private int reserveRange(int offset, int length, int end) {
    Objects.checkFromIndexSize(offset, length, end);
    return reserve(Checks.keyLength(length, Sketch.MAX_KEY_BYTES));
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
