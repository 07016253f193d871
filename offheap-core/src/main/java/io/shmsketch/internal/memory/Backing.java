package io.shmsketch.internal.memory;

import java.io.IOException;
import java.util.Optional;

/** Whatever provides a {@link Memory}'s buffers: the JVM, the caller or a file. */
public interface Backing {
  /** Memory that the caller owns, and may have mapped. */
  Backing CALLERS = new Backing() {};

  /** Memory that dies with this process. */
  Backing PRIVATE =
      new Backing() {
        @Override
        public boolean canGrow() {
          return true;
        }

        @Override
        public Optional<Memory> extent(long offset, long bytes, boolean create) {
          return create ? Optional.of(Memory.allocate(bytes)) : Optional.empty();
        }
      };

  /** Makes the first {@code bytes} bytes durable. */
  default void force(long bytes) throws IOException {}

  /** Returns whether {@link #extent} can add to the memory. */
  default boolean canGrow() {
    return false;
  }

  /**
   * Returns memory for a range that lies past the sketch's first memory. Every process that asks
   * for the same range of a shared sketch gets the same bytes.
   *
   * @param create whether to add zeros until the range exists, rather than return nothing
   */
  default Optional<Memory> extent(long offset, long bytes, boolean create) throws IOException {
    throw new UnsupportedOperationException("this memory cannot grow");
  }

  /** Returns true only if some process is known to have these bytes open for writing now. */
  default boolean hasLiveWriter() {
    return false;
  }

  /** Returns what names this process as the single writer of these bytes, or 0 if nothing does. */
  default long writerStamp() {
    return 0;
  }

  /** Returns true only if these bytes are known not to have changed since a time. */
  default boolean isUnchangedSince(long epochMillis) {
    return false;
  }

  /** Returns true only if both are known to be mappings of one file. */
  default boolean isSameFileAs(Backing other) {
    return false;
  }

  /** Returns whether the bytes were in a file that has since been removed or replaced. */
  default boolean isRemoved() {
    return false;
  }

  /**
   * Counts one {@code close} of a handle. Returns false if a store has given the handle to further
   * callers who have not closed it yet, so that it must stay open.
   */
  default boolean countClose() {
    return true;
  }

  /** Gives up the buffers. It is called once. */
  default void release() {}
}
