package io.shmsketch.internal.memory;

/**
 * Says where a range of a growing sketch is in this process. A buffer cannot be enlarged under the
 * threads that use it, so each range that a sketch gains while it is open has a memory of its own.
 *
 * @param offset where the range starts in the sketch, counted from its header
 * @param base where the range starts in {@code memory}
 */
public record Extent(long offset, long bytes, Memory memory, long base) {
  /** Returns the offset in the sketch after the range's last byte. */
  public long end() {
    return offset + bytes;
  }

  boolean covers(long from, long length) {
    return offset <= from && from + length <= end();
  }

  Extent slice(long from, long length) {
    return new Extent(from, length, memory, base + from - offset);
  }
}
