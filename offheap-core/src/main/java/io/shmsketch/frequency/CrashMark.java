package io.shmsketch.frequency;

import io.shmsketch.Health;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import java.util.function.LongSupplier;

/**
 * The first word of a heavy-hitters body. A machine crash can keep a key's counts and lose its
 * slot, so afterwards no report may claim to be complete. The word is 0 until such a crash, and
 * then says how long the doubt lasts.
 */
final class CrashMark {
  static final long OFFSET = Header.BYTES;

  /** The mark of a sketch without a window. One with a window has the epoch that ends the doubt. */
  static final long FOR_EVER = 1;

  private final Memory memory;
  private final long body;

  /** A read-only handle cannot write the mark, so each handle also keeps what it found. */
  private final long own;

  CrashMark(Attachment attachment, LongSupplier mark) {
    this.memory = attachment.memory();
    this.body = attachment.body();
    this.own = attachment.afterCrash() ? mark.getAsLong() : 0;
    if (own != 0 && !memory.isReadOnly()) {
      raise(memory, body, own);
    }
  }

  long until() {
    return Math.max(own, memory.getVolatile(body));
  }

  static void raise(Memory memory, long body, long mark) {
    long seen = memory.getVolatile(body);
    while (seen < mark && !memory.compareAndSet(body, seen, mark)) {
      seen = memory.getVolatile(body);
    }
  }

  static Health health(String remedy) {
    return new Health(
        Health.Status.WARNING, "its machine crashed, so reports may lack keys; " + remedy);
  }
}
