package io.shmsketch.internal.type;

import io.shmsketch.internal.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * What a handle is built from.
 *
 * @param body where the body starts in the memory
 * @param afterCrash whether the memory may mix words from different moments
 * @param nest what made the handle, if the sketch is inside another
 * @param place where it is inside that other, or else 0
 */
public record Attachment(
    Header header,
    Memory memory,
    long body,
    boolean afterCrash,
    @Nullable Nest<?> nest,
    long place) {
  /** Describes a sketch that starts with a header of its own. */
  public Attachment(Header header, Memory memory, boolean afterCrash) {
    this(header, memory, Header.BYTES, afterCrash, null, 0);
  }
}
