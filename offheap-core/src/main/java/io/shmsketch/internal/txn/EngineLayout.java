package io.shmsketch.internal.txn;

import io.shmsketch.internal.type.Header;
import org.agrona.BitUtil;

/**
 * The engine's part of a body: the commit word on a line of its own, the logs, and the data.
 *
 * <p>The commit word is a sequence (61 bits), a log (2) and a pending flag (1). A log is a control
 * word, which is a generation (63 bits) and a busy flag (1); a count; and an address and a value
 * for each entry. Words of a log carry its generation above 32 bits of content, and data words
 * likewise carry the sequence that wrote them.
 */
public final class EngineLayout {
  /** The most words that one commit changes. */
  public static final int MAX_WRITES = 1535;

  static final int LOGS = 4;

  static final long COMMIT_OFFSET = Header.BYTES;
  static final long LOGS_OFFSET = COMMIT_OFFSET + 2 * BitUtil.CACHE_LINE_LENGTH;
  static final int LOG_COUNT = Long.BYTES;
  static final int LOG_ENTRIES = LOG_COUNT + Long.BYTES;
  static final int ENTRY_BYTES = 2 * Long.BYTES;
  static final int LOG_BYTES = LOG_ENTRIES + MAX_WRITES * ENTRY_BYTES;
  static final long DATA_OFFSET = LOGS_OFFSET + LOGS * LOG_BYTES;

  private EngineLayout() {}

  public static long bodyBytes(long dataWords) {
    return DATA_OFFSET + dataWords * Long.BYTES - Header.BYTES;
  }

  static long log(int log) {
    return LOGS_OFFSET + (long) log * LOG_BYTES;
  }

  static long entry(int log, int entry) {
    return log(log) + LOG_ENTRIES + (long) entry * ENTRY_BYTES;
  }

  /** Returns the offset of a data word. */
  public static long data(int address) {
    return DATA_OFFSET + (long) address * Long.BYTES;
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
