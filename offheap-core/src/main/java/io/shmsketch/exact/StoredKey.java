package io.shmsketch.exact;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.internal.key.KeyView;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A copy of a key that a table holds. Keys are equal, and are ordered, by their unsigned bytes. */
public final class StoredKey implements Comparable<StoredKey> {
  private final byte[] bytes;

  /** Keeps an array that nobody else has. */
  StoredKey(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Returns the key with these bytes. */
  public static StoredKey of(byte[] bytes) {
    return new StoredKey(bytes.clone());
  }

  /** Returns a copy of the key's bytes. */
  public byte[] bytes() {
    return bytes.clone();
  }

  /** Returns the key as UTF-8 text. */
  public String asString() {
    return new String(bytes, UTF_8);
  }

  /** Returns the key as a {@code long}. It must have 8 bytes. */
  public long asLong() {
    return KeyView.asLong(bytes, bytes.length);
  }

  @Override
  public int compareTo(StoredKey other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  boolean comesAfter(byte[] other, int start, int length) {
    return Arrays.compareUnsigned(bytes, 0, bytes.length, other, start, start + length) > 0;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoredKey that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return asString();
  }
}
