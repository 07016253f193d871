package io.shmsketch.internal.type;

import io.shmsketch.internal.memory.Memory;
import java.util.Objects;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * What a handle is built from.
 *
 * @param body where the body starts in the memory
 * @param afterCrash whether the memory may mix words from different moments
 * @param nest what made the handle, if the sketch is inside another
 * @param place where it is inside that other, or else 0
 * @param clock the clock that the handle reads, if it has any use for one
 * @param tenancy its hold on that place, if it is a window that a map may forget
 */
public record Attachment(
    Header header,
    Memory memory,
    long body,
    boolean afterCrash,
    @Nullable Nest<?> nest,
    long place,
    EpochClock clock,
    @Nullable Tenancy tenancy) {
  /** Describes a sketch that starts with a header of its own, and has been given no clock. */
  public Attachment(Header header, Memory memory, boolean afterCrash) {
    this(header, memory, Header.BYTES, afterCrash, null, 0, header.spec().defaultClock(), null);
  }

  /** Returns the memory that starts with the header, which for an inner sketch is its owner's. */
  public Memory headerMemory() {
    return nest == null ? memory : nest.owner.memory;
  }

  /** Describes a view of the same sketch that reads another clock. */
  public Attachment withClock(EpochClock other) {
    Objects.requireNonNull(other, "clock");
    return new Attachment(
        header,
        memory,
        body,
        afterCrash,
        nest,
        place,
        nest == null ? other : nest.clockFor(other),
        tenancy);
  }
}
