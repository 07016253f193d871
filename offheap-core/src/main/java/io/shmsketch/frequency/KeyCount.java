package io.shmsketch.frequency;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.internal.counting.HeldKey;
import io.shmsketch.internal.key.KeyView;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A key with its estimated count. The true count is from {@link #lowerBound} to {@link #count}. */
public final class KeyCount {
  private final byte[] key;
  private final long count;
  private final long error;

  KeyCount(HeldKey held) {
    this.key = held.key();
    this.count = held.upper();
    this.error = held.upper() - held.lower();
  }

  /** Returns a copy of the key's bytes. */
  public byte[] key() {
    return key.clone();
  }

  /** Returns the key as UTF-8 text. */
  public String keyAsString() {
    return new String(key, UTF_8);
  }

  /** Returns the key as a {@code long}. It must have 8 bytes. */
  public long keyAsLong() {
    return KeyView.asLong(key, key.length);
  }

  /** Returns an upper bound on the key's count. */
  public long count() {
    return count;
  }

  /** Returns a lower bound on the key's count, which is {@code count() - error()}. */
  public long lowerBound() {
    return count - error;
  }

  /** Returns by how much {@link #count} may be over the truth. */
  public long error() {
    return error;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyCount that
        && Arrays.equals(key, that.key)
        && count == that.count
        && error == that.error;
  }

  @Override
  public int hashCode() {
    return Objects.hash(Arrays.hashCode(key), count, error);
  }

  @Override
  public String toString() {
    return keyAsString() + "=" + count;
  }
}
