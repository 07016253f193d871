package io.shmsketch.internal.chain;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.HeaderBytes;
import java.util.stream.LongStream;
import org.agrona.BitUtil;

/**
 * Where everything in a growing table is. The table is a row of <em>segments</em>, whose sizes
 * follow from these parameters alone, so processes that race to grow it need not agree on anything.
 *
 * <p>Segment 0 is the root: the header, two control words, any reserved bytes, the heads of
 * <em>level</em> 0 and room for {@code capacity} records. Each further level has four times the
 * heads of the one before. Its 24 segments hold the records that make up the difference, and the
 * first starts with the heads. So each segment adds at most an eighth to the room for records.
 *
 * @param capacity how many keys of a typical length fit before the table first grows
 * @param valueBytes the size of each record's value, a multiple of 8
 * @param reservedBytes the space at {@link #RESERVED_OFFSET} that the chains leave to their owner
 */
public record GrowingShape(long capacity, int maxKeyBytes, long valueBytes, long reservedBytes) {
  public static final int MAX_KEY_BYTES = 1 << 14;

  /** Every query reads the level and every add writes the next address, so they are kept apart. */
  static final long LEVEL_OFFSET = HeaderBytes.BYTES;

  static final long NEXT_OFFSET = LEVEL_OFFSET + 2 * BitUtil.CACHE_LINE_LENGTH;
  static final long RESERVED_OFFSET = NEXT_OFFSET + 2 * BitUtil.CACHE_LINE_LENGTH;

  /** A record is a link word, the key's hash, the value and then the key. */
  static final int HASH_OFFSET = Long.BYTES;

  static final int VALUE_OFFSET = HASH_OFFSET + Long.BYTES;

  /** A level has 2 to this power times the heads of the one before. */
  static final int LEVEL_SHIFT = 2;

  static final int TYPICAL_KEY_BYTES = 24;

  private static final int SEGMENTS_PER_LEVEL = 24;
  private static final int MIN_RECORDS_BYTES = 4096;
  private static final long MAX_VALUE_BYTES = 1L << 30;

  public GrowingShape {
    Checks.inRange("capacity", capacity, 1, Long.MAX_VALUE);
    Checks.inRange("max-key-bytes", maxKeyBytes, 1, MAX_KEY_BYTES);
    Checks.inRange("the size of a value", valueBytes, 0, MAX_VALUE_BYTES);
    if (valueBytes % Long.BYTES != 0) {
      throw new IllegalArgumentException("a value fills whole words");
    }
    if (capacity > SketchSpec.MAX_SIZE_IN_BYTES / (VALUE_OFFSET + valueBytes)) {
      throw Checks.tooLarge();
    }
  }

  public GrowingShape(long capacity, int maxKeyBytes, long valueBytes) {
    this(capacity, maxKeyBytes, valueBytes, 0);
  }

  /** Returns the size of the root without its header. A body of zeros is an empty table. */
  public long bodyBytes() {
    return segmentBytes(0) - HeaderBytes.BYTES;
  }

  long recordBytes(int keyBytes) {
    return VALUE_OFFSET + valueBytes + Chains.padded(keyBytes);
  }

  /**
   * Each record that a walk passes is a cache miss. So a table of single words, whose speed is all
   * in its walks, has more heads than keys.
   */
  long heads(int level) {
    long first = valueBytes == Long.BYTES ? keys(0) * 7 / 4 : keys(0);
    return first << (LEVEL_SHIFT * level);
  }

  /** Returns how many typical keys fit before the next level is needed. */
  private long keys(int level) {
    return Math.max(capacity, MIN_RECORDS_BYTES / typicalRecordBytes()) << (LEVEL_SHIFT * level);
  }

  /** Returns where in its segment a level's first head is. */
  long headsOffset(int level) {
    return level == 0 ? RESERVED_OFFSET + reservedBytes : 0;
  }

  /** Returns where in a segment its first record is. */
  long recordsOffset(int segment) {
    int level = levelOf(segment);
    return segment == firstSegmentOf(level) ? headsOffset(level) + heads(level) * Long.BYTES : 0;
  }

  /** Returns the offset in the sketch of each segment's end, as far as the size limit allows. */
  long[] segmentEnds() {
    LongStream.Builder ends = LongStream.builder();
    long end = segmentBytes(0);
    for (int next = 1; end <= SketchSpec.MAX_SIZE_IN_BYTES; end += segmentBytes(next++)) {
      ends.add(end);
    }
    return ends.build().toArray();
  }

  static int levelOf(int segment) {
    return (segment + SEGMENTS_PER_LEVEL - 1) / SEGMENTS_PER_LEVEL;
  }

  static int firstSegmentOf(int level) {
    return Math.max(0, (level - 1) * SEGMENTS_PER_LEVEL + 1);
  }

  /** The last record of each segment may have the longest key, so any record fits any segment. */
  private long segmentBytes(int segment) {
    long records = segment == 0 ? keys(0) : (keys(levelOf(segment) - 1) + 7) / 8;
    long bytes =
        recordsOffset(segment) + (records - 1) * typicalRecordBytes() + recordBytes(maxKeyBytes);
    return BitUtil.align(bytes, BitUtil.CACHE_LINE_LENGTH);
  }

  private long typicalRecordBytes() {
    return recordBytes(Math.min(maxKeyBytes, TYPICAL_KEY_BYTES));
  }
}
