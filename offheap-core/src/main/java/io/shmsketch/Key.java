package io.shmsketch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.internal.check.Checks;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A reusable pointer to the bytes of a key, which are a range of any buffer or a {@link
 * CompositeKey}. It copies nothing, so the key is whatever those bytes are when it is used. Not
 * thread-safe.
 *
 * <pre>{@code
 * replies.get(key.wrap(message, ID_OFFSET, ID_LENGTH));
 * }</pre>
 */
public final class Key {
  private Object source = new byte[0];
  private @Nullable KeyAccess<Object> access;
  private long offset;
  private int length;

  /** Creates a pointer to the empty key. */
  public Key() {}

  /** Points at a range of an array, and returns this. */
  public Key wrap(byte[] bytes, int offset, int length) {
    return point(bytes, Objects.checkFromIndexSize(offset, length, bytes.length), length, null);
  }

  /** Points at the bytes that remain in a buffer now, and returns this. */
  public Key wrap(ByteBuffer buffer) {
    return wrap(buffer, buffer.position(), buffer.remaining());
  }

  /** Points at an absolute range of a buffer, and returns this. */
  public Key wrap(ByteBuffer buffer, int offset, int length) {
    return point(buffer, Objects.checkFromIndexSize(offset, length, buffer.limit()), length, null);
  }

  /** Points at a range of an Agrona buffer, and returns this. */
  public Key wrap(DirectBuffer buffer, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.capacity());
    return point(buffer, offset, length, null);
  }

  /** Points at a range of any other buffer, and returns this. */
  @SuppressWarnings("unchecked") // the accessor is only ever given this buffer
  public <S> Key wrap(S buffer, long offset, long length, KeyAccess<S> access) {
    Objects.requireNonNull(buffer, "buffer");
    return point(buffer, offset, length, (KeyAccess<Object>) Objects.requireNonNull(access));
  }

  /** Points at the parts that a builder has now, and returns this. */
  public Key wrap(CompositeKey parts) {
    return wrap(parts.bytes());
  }

  /** Returns the length in bytes. */
  public int length() {
    return length;
  }

  /** Copies the key into an array, from an index on. */
  public void copyTo(byte[] target, int start) {
    if (access != null) {
      access.copyToByteArray(source, offset, target, start, length);
    } else if (source instanceof byte[] array) {
      System.arraycopy(array, (int) offset, target, start, length);
    } else if (source instanceof ByteBuffer buffer) {
      buffer.get((int) offset, target, start, length);
    } else {
      ((DirectBuffer) source).getBytes((int) offset, target, start, length);
    }
  }

  /** Returns the key decoded from UTF-8. */
  @Override
  public String toString() {
    byte[] bytes = new byte[length];
    copyTo(bytes, 0);
    return new String(bytes, UTF_8);
  }

  private Key point(Object source, long offset, long length, @Nullable KeyAccess<Object> access) {
    this.length = Checks.keyLength(length, Sketch.MAX_KEY_BYTES);
    this.source = source;
    this.offset = offset;
    this.access = access;
    return this;
  }
}
