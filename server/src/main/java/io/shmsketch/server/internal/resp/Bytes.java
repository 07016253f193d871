package io.shmsketch.server.internal.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.Key;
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
    for (int i = 0; i < length; i++) {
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
        && Arrays.equals(
            array, offset, offset + length, that.array, that.offset, that.offset + that.length);
  }

  @Override
  public int hashCode() {
    int hash = 0;
    for (int i = offset; i < offset + length; i++) {
      hash = 31 * hash + array[i];
    }
    return hash;
  }

  @Override
  public String toString() {
    return new String(array, offset, length, UTF_8);
  }
}
