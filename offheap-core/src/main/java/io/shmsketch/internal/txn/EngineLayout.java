package io.shmsketch.internal.txn;

import org.agrona.BitUtil;

/**
 * Where an {@link Engine} keeps things, from a base offset: the commit word on cache lines of its
 * own, the logs, and the data words.
 *
 * <p>The commit word is a sequence number (61 bits), which counts commits, the log of the last
 * commit (2), and a pending flag (1), which is set until that log has been applied. A log is a
 * control word, a count, and an address and a value for each entry. The control word is a
 * generation (63 bits), which rises with each new owner, and a busy flag (1).
 *
 * <p>Every other word holds 32 bits of content under a 32-bit tag. In a log the tag is the
 * generation that wrote the word, and in the data it is the sequence number. A writer that was
 * stopped therefore cannot mistake a newer word for the one that it read.
 *
 * @param words the number of data words
 */
public record EngineLayout(long base, int words) {
  /** The most words that one commit changes. */
  public static final int MAX_WRITES = 1535;

  static final int LOGS = 4;

  static final int LOGS_OFFSET = 2 * BitUtil.CACHE_LINE_LENGTH;
  static final int LOG_COUNT = Long.BYTES;
  static final int LOG_ENTRIES = LOG_COUNT + Long.BYTES;
  static final int ENTRY_BYTES = 2 * Long.BYTES;
  static final int LOG_BYTES = LOG_ENTRIES + MAX_WRITES * ENTRY_BYTES;
  static final int DATA_OFFSET = LOGS_OFFSET + LOGS * LOG_BYTES;

  /** Returns the size of an engine with so many data words. */
  public static long bytes(long dataWords) {
    return DATA_OFFSET + dataWords * Long.BYTES;
  }

  long commit() {
    return base;
  }

  long log(int log) {
    return base + LOGS_OFFSET + (long) log * LOG_BYTES;
  }

  long entry(int log, int entry) {
    return log(log) + LOG_ENTRIES + (long) entry * ENTRY_BYTES;
  }

  /** Returns the offset of a data word. */
  public long data(int address) {
    return base + DATA_OFFSET + (long) address * Long.BYTES;
  }

  static long commitWord(long sequence, int log, boolean pending) {
    return sequence << 3 | (long) log << 1 | (pending ? 1 : 0);
  }

  static long sequenceOf(long commit) {
    return commit >>> 3;
  }

  static int logOf(long commit) {
    return (int) (commit >>> 1) & (LOGS - 1);
  }

  static boolean isPending(long commit) {
    return (commit & 1) != 0;
  }

  static long tagged(long tag, int content) {
    return tag << Integer.SIZE | Integer.toUnsignedLong(content);
  }
}
