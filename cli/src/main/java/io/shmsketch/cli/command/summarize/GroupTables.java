package io.shmsketch.cli.command.summarize;

import io.shmsketch.cli.text.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Finds one thread's table for a group. Most groups have short names, and for those it remembers
 * the answer under the name as two words, which takes half the time of asking {@link Groups}.
 */
final class GroupTables {
  private static final int SLOT_BITS = 11;

  /** The last byte of the two words is for the length. */
  private static final int LONGEST_NAME = 2 * Long.BYTES - 1;

  private final Groups groups;
  private final int thread;
  private final long[] names = new long[2 << SLOT_BITS];
  private final @Nullable KeyCounts[] tables = new KeyCounts[1 << SLOT_BITS];

  GroupTables(Groups groups, int thread) {
    this.groups = groups;
    this.thread = thread;
  }

  /** See {@link Groups#tableFor}. */
  @Nullable KeyCounts of(byte[] bytes, int from, int length) {
    if (length > LONGEST_NAME) {
      return groups.tableFor(thread, bytes, from, from + length);
    }
    long low = Bytes.lastWord(bytes, from, Math.min(length, Long.BYTES));
    long high = Bytes.lastWord(bytes, from + Long.BYTES, length - Long.BYTES) | (long) length << 56;
    int slot = (int) (Bytes.hash(high, low) >>> -SLOT_BITS);
    if (tables[slot] == null || names[2 * slot] != low || names[2 * slot + 1] != high) {
      tables[slot] = groups.tableFor(thread, bytes, from, from + length);
      names[2 * slot] = low;
      names[2 * slot + 1] = high;
    }
    return tables[slot];
  }
}
