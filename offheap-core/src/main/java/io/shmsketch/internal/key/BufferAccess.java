package io.shmsketch.internal.key;

import com.dynatrace.hash4j.hashing.ByteAccess;
import io.shmsketch.KeyAccess;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.agrona.DirectBuffer;

/**
 * Reads keys from a {@code byte[]}, {@code ByteBuffer} or {@code DirectBuffer}. One class serves
 * all three so that the reads inside the hash stay inlined in a program that mixes them.
 */
public final class BufferAccess implements KeyAccess<Object>, ByteAccess<Object> {
  public static final BufferAccess INSTANCE = new BufferAccess();

  private static final ByteAccess<byte[]> ARRAYS = ByteAccess.forByteArray();

  private BufferAccess() {}

  /** Checks a key's range, if the buffer is of a known type. Any other accessor checks its own. */
  static void checkRange(Object source, long offset, long length, KeyAccess<?> access) {
    Objects.requireNonNull(source, "key");
    if (Objects.requireNonNull(access, "access") == INSTANCE) {
      Objects.checkFromIndexSize(offset, length, end(source));
    }
  }

  private static int end(Object source) {
    if (source instanceof byte[] array) {
      return array.length;
    }
    return source instanceof ByteBuffer buffer
        ? buffer.limit()
        : ((DirectBuffer) source).capacity();
  }

  @Override
  public byte getByte(Object source, long index) {
    if (source instanceof ByteBuffer buffer) {
      return buffer.get((int) index);
    }
    return source instanceof byte[] array
        ? array[(int) index]
        : ((DirectBuffer) source).getByte((int) index);
  }

  @Override
  public int getInt(Object source, long index) {
    if (source instanceof ByteBuffer buffer) {
      int value = buffer.getInt((int) index);
      return buffer.order() == ByteOrder.LITTLE_ENDIAN ? value : Integer.reverseBytes(value);
    }
    return source instanceof byte[] array
        ? ARRAYS.getInt(array, index)
        : ((DirectBuffer) source).getInt((int) index, ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public long getLong(Object source, long index) {
    if (source instanceof ByteBuffer buffer) {
      long value = buffer.getLong((int) index);
      return buffer.order() == ByteOrder.LITTLE_ENDIAN ? value : Long.reverseBytes(value);
    }
    return source instanceof byte[] array
        ? ARRAYS.getLong(array, index)
        : ((DirectBuffer) source).getLong((int) index, ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public void copyToByteArray(Object source, long index, byte[] target, int start, int length) {
    if (source instanceof byte[] array) {
      System.arraycopy(array, (int) index, target, start, length);
    } else if (source instanceof ByteBuffer buffer) {
      buffer.get((int) index, target, start, length);
    } else {
      ((DirectBuffer) source).getBytes((int) index, target, start, length);
    }
  }
}
