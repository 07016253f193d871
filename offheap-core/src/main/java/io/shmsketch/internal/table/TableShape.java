package io.shmsketch.internal.table;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.window.SharedClock;
import org.agrona.BitUtil;

/**
 * Where everything is in the root of a table: the clock, the directory of its further segments, the
 * first heads with their homes, any bytes of its owner, and the first spans. Offsets count from the
 * start of the body, and a body of zeros is an empty table.
 *
 * @param capacity how many entries fit before the table first grows
 * @param entryBytes the space of each of those entries; see {@link #entryBytes(int, int)}
 * @param usableSlots how many of the slots of a home new keys may fill, or 0 if it has no homes
 * @param ownerBytes the space at {@link #ownerOffset} that the table leaves to its owner
 * @param grows whether the table has a directory
 */
public record TableShape(
    long capacity, int entryBytes, int usableSlots, long ownerBytes, boolean grows) {
  public static final int MAX_KEY_BYTES = 1 << 14;
  public static final int MAX_VALUE_BYTES = 1 << 16;

  /** Each key is stored at its own length, so a generous limit costs nothing. */
  public static final int DEFAULT_MAX_KEY_BYTES = 1024;

  /** The length of key for which a table is sized, unless its spec suggests another. */
  public static final int TYPICAL_KEY_BYTES = 24;

  static final long CLOCK_OFFSET = 0;

  /** The clock uses only the first two words of its cache line. */
  static final long GAUGE_OFFSET = CLOCK_OFFSET + 2 * Long.BYTES;

  static final long DIRECTORY_OFFSET = CLOCK_OFFSET + SharedClock.BYTES;
  static final int DIRECTORY_WORDS = 440;

  private static final long MAX_BUCKETS = 1L << 30;

  /** A block's header and its rounding to whole units, on average over all buckets. */
  private static final int OVERHEAD_PER_BUCKET = 30;

  /** The spans are this full at the capacity, which is a little short of where they grow. */
  private static final int FILL_PERCENT = 77;

  /** These hold the copies that writers are making, however small the table is. */
  private static final int SPARE_SPANS = 2;

  public TableShape {
    Checks.inRange("capacity", capacity, 1, Long.MAX_VALUE);
    Checks.inRange("entry-bytes", entryBytes, Long.BYTES, 2 * MAX_KEY_BYTES);
    if (capacity > SketchSpec.MAX_SIZE_IN_BYTES / entryBytes) {
      throw Checks.tooLarge();
    }
  }

  /**
   * Returns the shape of a table of entries of about one size, which has homes if they are small.
   */
  public static TableShape ofEven(long capacity, int keyBytes, int valueBytes, boolean grows) {
    // How many keys leave their homes is a matter of chance, which a fixed size must not depend on.
    if (!grows || !Entries.fitsInside(keyBytes, valueBytes)) {
      return new TableShape(capacity, entryBytes(keyBytes, valueBytes), 0, 0, grows);
    }
    int slotBytes = Homes.bytes(Entries.firstWord(0, keyBytes, valueBytes));
    int slots = valueBytes <= Long.BYTES ? Homes.SLOTS : Homes.SLOTS - 1;
    return new TableShape(capacity, slotBytes, slots, 0, true);
  }

  /** Returns the space that a key and a value of these lengths take. */
  public static int entryBytes(int keyBytes, int valueBytes) {
    return Entries.fitsInside(keyBytes, valueBytes)
        ? Entries.bytes(keyBytes, valueBytes)
        : Entries.OUTSIDE_BYTES + Blocks.likelyBytes(keyBytes + valueBytes);
  }

  /** Returns the size of the body. */
  public long bodyBytes() {
    return spansOffset() + spans() * Blocks.SPAN_BYTES;
  }

  /** Returns the size of the root with its header. */
  public long rootBytes() {
    return HeaderBytes.BYTES + bodyBytes();
  }

  public long ownerOffset() {
    return BitUtil.align(headsOffset() + buckets() * homeBytes(), BitUtil.CACHE_LINE_LENGTH);
  }

  /**
   * Returns the number of the first heads. There are 9.5 entries to a home, and else 3 to a head.
   */
  long buckets() {
    return Math.min(MAX_BUCKETS, usableSlots > 0 ? (2 * capacity + 18) / 19 : (capacity + 2) / 3);
  }

  /** Returns the size of a first head with its slots. */
  int homeBytes() {
    return usableSlots > 0 ? Homes.FRONT_BYTES + Homes.SLOTS * entryBytes : Long.BYTES;
  }

  long headsOffset() {
    return DIRECTORY_OFFSET + (grows ? DIRECTORY_WORDS * Long.BYTES : 0);
  }

  long spansOffset() {
    return BitUtil.align(ownerOffset() + ownerBytes, BitUtil.CACHE_LINE_LENGTH);
  }

  long spans() {
    long bytes = capacity * entryBytes + buckets() * OVERHEAD_PER_BUCKET;
    if (usableSlots > 0) { // About 3 or 6 in 100 keys are in buckets that do not fit their homes.
      long away =
          capacity / (usableSlots == Homes.SLOTS ? 16 : 10)
              + 10 * (long) Math.sqrt((double) capacity);
      bytes = Math.min(capacity, away) * (entryBytes + 4);
    }
    return bytes * 100 / FILL_PERCENT / Blocks.SPAN_ROOM + SPARE_SPANS;
  }
}
