package io.shmsketch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.text.TextEncoder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.agrona.AsciiEncoding;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;

/**
 * A reusable builder of keys that have several parts, such as an account and an order id. Different
 * parts give different keys, so ("ab", "c") is not ("a", "bc"). Once it has grown to its working
 * size, building a key allocates nothing. Not thread-safe.
 *
 * <pre>{@code
 * seen.add(key.clear().add(account).add(orderId).bytes());
 * }</pre>
 *
 * <p>The key is the bytes of the parts, with {@code |} between them, and with {@code \} before each
 * {@code |} or {@code \} inside a part. Text is its UTF-8 bytes. A {@code long} is its decimal
 * digits, so that a number in a program and the same number in a text file make the same key. The
 * parts "acme" and 42 therefore give the same key as the text {@code acme|42}.
 *
 * <p>It is for sketches whose {@link KeyType} is text or undeclared.
 */
public final class CompositeKey {
  private static final byte SEPARATOR = '|';
  private static final byte ESCAPE = '\\';

  private byte[] bytes = new byte[128];
  private ByteBuffer view = ByteBuffer.wrap(bytes);
  private int length;
  private int parts;

  /** Creates a key with no parts. */
  public CompositeKey() {}

  /** Removes all parts, keeps the space, and returns this builder. */
  public CompositeKey clear() {
    length = 0;
    parts = 0;
    return this;
  }

  /**
   * Appends a part, and returns this builder. A part that would take the key past {@link
   * Sketch#MAX_KEY_BYTES} is refused, and changes nothing.
   */
  public CompositeKey add(long part) {
    int size = AsciiEncoding.digitCount(part == Long.MIN_VALUE ? Long.MAX_VALUE : Math.abs(part));
    int start = reserve(size + 1);
    if (part < 0) {
      bytes[start++] = '-';
    }
    long rest = part;
    for (int at = start + size - 1; at >= start; at--, rest /= 10) {
      bytes[at] = (byte) ('0' + Math.abs(rest % 10));
    }
    return finish(start + size);
  }

  /** As {@link #add(long)}, for text. */
  public CompositeKey add(CharSequence part) {
    int chars = Checks.keyLength(part.length(), Sketch.MAX_KEY_BYTES);
    int start = reserve(chars * TextEncoder.MAX_BYTES_PER_CHAR);
    return finish(escape(start, start + TextEncoder.encode(part, chars, bytes, start)));
  }

  /** As {@link #add(long)}, for an array. */
  public CompositeKey add(byte[] part) {
    return add(part, 0, part.length);
  }

  /** As {@link #add(long)}, for a range of an array. */
  public CompositeKey add(byte[] part, int offset, int length) {
    int start = reserveRange(offset, length, part.length);
    System.arraycopy(part, offset, bytes, start, length);
    return finish(escape(start, start + length));
  }

  /** As {@link #add(long)}, for a buffer's remaining bytes. */
  public CompositeKey add(ByteBuffer part) {
    return add(part, part.position(), part.remaining());
  }

  /** As {@link #add(long)}, for an absolute range of a buffer. */
  public CompositeKey add(ByteBuffer part, int offset, int length) {
    int start = reserveRange(offset, length, part.limit());
    part.get(offset, bytes, start, length);
    return finish(escape(start, start + length));
  }

  /** As {@link #add(long)}, for a whole Agrona buffer. */
  public CompositeKey add(DirectBuffer part) {
    return add(part, 0, part.capacity());
  }

  /** As {@link #add(long)}, for a range of an Agrona buffer. */
  public CompositeKey add(DirectBuffer part, int offset, int length) {
    int start = reserveRange(offset, length, part.capacity());
    part.getBytes(offset, bytes, start, length);
    return finish(escape(start, start + length));
  }

  /** As {@link #add(long)}, for a range of any other buffer. */
  public <S> CompositeKey add(S part, long offset, long length, KeyAccess<S> access) {
    Objects.requireNonNull(part, "part");
    int size = Checks.keyLength(length, Sketch.MAX_KEY_BYTES);
    int start = reserve(size);
    access.copyToByteArray(part, offset, bytes, start, size);
    return finish(escape(start, start + size));
  }

  /**
   * Returns the key, to pass to any method that takes a key as a {@code ByteBuffer}. The buffer is
   * reused, and is valid until this builder next changes.
   *
   * @throws IllegalStateException if there are no parts
   */
  public ByteBuffer bytes() {
    if (parts == 0) {
      throw new IllegalStateException("a composite key needs at least one part");
    }
    return view.clear().limit(length);
  }

  /** As {@link #read(byte[], int, int)}, for a whole array. */
  public CompositeKey read(byte[] key) {
    return read(key, 0, key.length);
  }

  /**
   * Becomes a key that a sketch has stored, so that its parts can be read, and returns this
   * builder.
   *
   * @throws IllegalArgumentException if no parts make these bytes; nothing changes
   */
  public CompositeKey read(byte[] key, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, key.length);
    int end = offset + Checks.keyLength(length, Sketch.MAX_KEY_BYTES);
    int found = 1;
    for (int at = offset; at < end; at++) {
      if (key[at] == SEPARATOR) {
        found++;
      } else if (key[at] == ESCAPE && (++at == end || !isSpecial(key[at]))) {
        throw new IllegalArgumentException(
            "not a composite key: the backslash at byte " + (at - 1 - offset) + " escapes nothing");
      }
    }
    growTo(length);
    System.arraycopy(key, offset, bytes, 0, length);
    this.length = length;
    this.parts = found;
    return this;
  }

  /** Returns the number of parts. */
  public int size() {
    return parts;
  }

  /** Returns a part, counting from 0, in a new array. */
  public byte[] part(int index) {
    Objects.checkIndex(index, parts);
    ByteArrayOutputStream part = new ByteArrayOutputStream();
    for (int at = 0, passed = 0; at < length && passed <= index; at++) {
      if (bytes[at] == SEPARATOR) {
        passed++;
        continue;
      }
      at += bytes[at] == ESCAPE ? 1 : 0;
      if (passed == index) {
        part.write(bytes[at]);
      }
    }
    return part.toByteArray();
  }

  /** Returns a part as a new string, decoded from UTF-8. */
  public String partAsString(int index) {
    return new String(part(index), UTF_8);
  }

  /**
   * Returns a part as a number.
   *
   * @throws NumberFormatException if it is not a decimal {@code long}
   */
  public long partAsLong(int index) {
    return Long.parseLong(partAsString(index));
  }

  /** Returns the key decoded from UTF-8, such as {@code acme|42}. */
  @Override
  public String toString() {
    return new String(bytes, 0, length, UTF_8);
  }

  private int reserveRange(int offset, int size, int end) {
    Objects.checkFromIndexSize(offset, size, end);
    return reserve(Checks.keyLength(size, Sketch.MAX_KEY_BYTES));
  }

  /** Makes room for a part after the key and a separator, and returns where it starts. */
  private int reserve(int size) {
    int start = parts == 0 ? 0 : length + 1;
    growTo(start + size);
    return start;
  }

  /** Escapes a part where it lies, and returns its new end. */
  private int escape(int start, int end) {
    int escapes = 0;
    for (int at = start; at < end; at++) {
      escapes += isSpecial(bytes[at]) ? 1 : 0;
    }
    int newEnd = end + escapes;
    growTo(newEnd);
    for (int at = end - 1; escapes > 0; at--) { // backwards, so that no unread byte is overwritten
      byte moved = bytes[at];
      bytes[at + escapes] = moved;
      if (isSpecial(moved)) {
        bytes[at + --escapes] = ESCAPE;
      }
    }
    return newEnd;
  }

  /** Makes the bytes up to {@code end} the key. Until this, a failure leaves the key as it was. */
  private CompositeKey finish(int end) {
    Checks.keyLength(end, Sketch.MAX_KEY_BYTES);
    if (parts++ > 0) {
      bytes[length] = SEPARATOR;
    }
    length = end;
    return this;
  }

  private void growTo(int size) {
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, BitUtil.findNextPositivePowerOfTwo(size));
      view = ByteBuffer.wrap(bytes);
    }
  }

  private static boolean isSpecial(byte value) {
    return value == SEPARATOR || value == ESCAPE;
  }
}
