package io.shmsketch.server.internal.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.Key;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A range of an array, compared by content. A word of a request points into its client's input and
 * is reused for the next request, so whoever keeps one takes a {@link #copy}.
 *
 * <p>It is comparable so that a hash map stays fast when a client chooses keys that collide.
 */
public final class Bytes implements Comparable<Bytes> {
  private static final int QUOTED_BYTES = 128;
  private static final long SPREAD = 0x9E37_79B9_7F4A_7C15L;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  byte[] array;
  int offset;
  int length;
  @Nullable Key key;

  public Bytes(byte[] array, int offset, int length) {
    this.array = array;
    this.offset = offset;
    this.length = length;
  }

  public static Bytes of(byte[] array) {
    return new Bytes(array, 0, array.length);
  }

  public static Bytes of(String text) {
    return of(text.getBytes(UTF_8));
  }

  /** Points this at another range, and returns it. */
  public Bytes wrap(byte[] array, int offset, int length) {
    this.array = array;
    this.offset = offset;
    this.length = length;
    return this;
  }

  public byte[] array() {
    return array;
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  /** Returns these bytes as the key of a table, without copying them. */
  public Key key() {
    if (key == null) {
      key = new Key();
    }
    return key.wrap(array, offset, length);
  }

  public byte at(int index) {
    return array[offset + index];
  }

  /** Returns the first 8 bytes as a little-endian number, with zeros past the end. */
  public long head() {
    if (array.length - offset >= Long.BYTES) {
      long head = (long) LONGS.get(array, offset);
      return length >= Long.BYTES ? head : head & ~(-1L << (length * Byte.SIZE));
    }
    long head = 0;
    for (int i = length; i != 0; ) {
      head = head << Byte.SIZE | (at(--i) & 0xFF);
    }
    return head;
  }

  /** Returns the same bytes from an index on. */
  public Bytes from(int index) {
    return new Bytes(array, offset + index, length - index);
  }

  public byte[] toArray() {
    return Arrays.copyOfRange(array, offset, offset + length);
  }

  public Bytes copy() {
    return of(toArray());
  }

  /** Returns whether this is a keyword, which is given in capitals, in either case. */
  public boolean is(String keyword) {
    if (length != keyword.length()) {
      return false;
    }
    for (int i = 0; i != length; i++) { // With < the compiler would unroll so short a loop.
      int c = at(i);
      if ((c >= 'a' && c <= 'z' ? c - ('a' - 'A') : c) != keyword.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** Returns this in capitals, to switch on. */
  public String keyword() {
    return quoted().toUpperCase(Locale.ROOT);
  }

  /** Returns the start of this as text, for an error message. */
  public String quoted() {
    return new String(array, offset, Math.min(length, QUOTED_BYTES), UTF_8);
  }

  @Override
  public int compareTo(Bytes other) {
    return Arrays.compareUnsigned(
        array, offset, offset + length, other.array, other.offset, other.offset + other.length);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bytes that
        && length == that.length
        && (length <= Long.BYTES ? head() == that.head() : compareTo(that) == 0);
  }

  @Override
  public int hashCode() {
    long hash = head();
    for (int at = length - Long.BYTES; at > 0; at -= Long.BYTES) {
      hash = Long.rotateLeft(hash * SPREAD, Integer.SIZE) ^ (long) LONGS.get(array, offset + at);
    }
    return (int) (((hash ^ length) * SPREAD) >>> Integer.SIZE);
  }

  @Override
  public String toString() {
    return new String(array, offset, length, UTF_8);
  }
}
