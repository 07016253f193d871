package io.shmsketch.internal.type;

import io.shmsketch.internal.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * What a handle is built from.
 *
 * @param afterCrash whether the memory may mix words from different moments
 * @param nest what made the handle, if the sketch is inside another
 * @param place where it is inside that other, or else 0
 */
public record Attachment(
    Header header, Memory memory, boolean afterCrash, @Nullable Nest<?> nest, long place) {
  /** Describes a sketch that starts with a header of its own. */
  public Attachment(Header header, Memory memory, boolean afterCrash) {
    this(header, memory, afterCrash, null, 0);
  }

  /** Returns where the body starts in the memory. */
  public long body() {
    return Header.BYTES;
  }
}
