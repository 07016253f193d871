package io.shmsketch;

/**
 * Reads keys in place from a buffer type of your own. Implement {@code getByte}, and for speed also
 * {@code getInt} and {@code getLong}. The accessor checks its own bounds.
 *
 * @param <S> the buffer type
 */
public interface KeyAccess<S> {
  /** Returns the byte at an index. */
  byte getByte(S source, long index);

  /** Returns the four bytes from an index, little-endian. */
  default int getInt(S source, long index) {
    return (getByte(source, index) & 0xFF)
        | (getByte(source, index + 1) & 0xFF) << 8
        | (getByte(source, index + 2) & 0xFF) << 16
        | getByte(source, index + 3) << 24;
  }

  /** Returns the eight bytes from an index, little-endian. */
  default long getLong(S source, long index) {
    return Integer.toUnsignedLong(getInt(source, index))
        | (long) getInt(source, index + Integer.BYTES) << Integer.SIZE;
  }

  /** Copies {@code length} bytes from an index into an array, from {@code start} on. */
  default void copyToByteArray(S source, long index, byte[] target, int start, int length) {
    for (int i = 0; i < length; i++) {
      target[start + i] = getByte(source, index + i);
    }
  }
}
