package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.Chains.NONE;
import static io.shmsketch.internal.chain.GrowingShape.HASH_OFFSET;
import static io.shmsketch.internal.chain.GrowingShape.VALUE_OFFSET;
import static io.shmsketch.internal.chain.Segments.ADDRESS_BITS;
import static io.shmsketch.internal.chain.Segments.ADDRESS_MASK;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;

/**
 * Reads and writes the records of a growing table. A record never moves and is never reused, and
 * only its value changes once it is published. So all else is written and read with plain accesses,
 * which the CAS and the volatile read of a head put in order.
 *
 * <p>The link word has the address of the next older record, the key's length, the {@linkplain
 * ValueWord band}, and a bit that marks a successor.
 */
final class GrowingRecords {
  private static final int LENGTH_BITS = 15;
  private static final int BAND_SHIFT = ADDRESS_BITS + LENGTH_BITS;
  private static final long SUCCESSOR = 1L << 63;

  private final Segments segments;
  private final GrowingShape shape;
  private final long keyOffset;
  private final Extent root;

  GrowingRecords(Segments segments, GrowingShape shape) {
    this.segments = segments;
    this.shape = shape;
    this.root = segments.get(0);
    this.keyOffset = shape.recordBytes(0);
  }

  /** Returns the first record with a key, from a record on down its chain. */
  long search(KeyView key, long first) {
    long lastWord = keyOffset + Chains.padded(key.length()) - Long.BYTES;
    long mark = NONE;
    for (long record = first, step = 1; record != NONE; step++) {
      mark = Chains.checkForCircle(mark, record, step);
      Extent segment = segmentOf(record);
      Memory memory = segment.memory();
      long at = offsetIn(segment, record, keyOffset);
      long link = memory.getPlain(at);
      // A record often ends in the next cache line, whose miss should not wait for the first.
      memory.prefetch(Math.min(at + lastWord, segment.base() + segment.bytes() - Long.BYTES));
      if (memory.getPlain(at + HASH_OFFSET) == key.hash()
          && lengthIn(link) == key.length()
          && key.matches(memory, offsetIn(segment, record, keyOffset + key.length()) + keyOffset)) {
        return record;
      }
      record = link & ADDRESS_MASK;
    }
    return NONE;
  }

  /** Returns a new record with a key, a value of zeros and no link yet. */
  long create(KeyView key) {
    long record = segments.allocate(shape.recordBytes(key.length()));
    Extent segment = segmentOf(record);
    long at = offsetOf(segment, record);
    segment.memory().putPlain(at + HASH_OFFSET, key.hash());
    key.copyTo(segment.memory(), at + keyOffset);
    return record;
  }

  /** Sets the link word of a record that is not yet published. */
  void link(long record, long older, int keyBytes, int band, boolean successor) {
    long link = older | (long) keyBytes << ADDRESS_BITS | (long) band << BAND_SHIFT;
    memoryOf(record)
        .putPlain(offsetOf(segmentOf(record), record), successor ? link | SUCCESSOR : link);
  }

  Memory memoryOf(long record) {
    return segmentOf(record).memory();
  }

  long valueOffset(long record) {
    return offsetOf(segmentOf(record), record) + VALUE_OFFSET;
  }

  long load(long record) {
    Extent segment = segmentOf(record);
    return segment.memory().getVolatile(offsetOf(segment, record) + VALUE_OFFSET);
  }

  boolean compareAndSet(long record, long expected, long word) {
    Extent segment = segmentOf(record);
    return segment.memory().compareAndSet(offsetOf(segment, record) + VALUE_OFFSET, expected, word);
  }

  long older(long record) {
    return word(record, 0) & ADDRESS_MASK;
  }

  long hash(long record) {
    return word(record, HASH_OFFSET);
  }

  int band(long record) {
    return (int) (word(record, 0) >>> BAND_SHIFT) & ValueWord.BAND_MASK;
  }

  boolean isSuccessor(long record) {
    return (word(record, 0) & SUCCESSOR) != 0;
  }

  int keyLength(long record) {
    int length = lengthIn(word(record, 0));
    if (length > shape.maxKeyBytes()) {
      throw new SketchDamagedException("an impossible length of a key");
    }
    return length;
  }

  long bytes(long record) {
    return shape.recordBytes(keyLength(record));
  }

  /** Copies a record's key, of the length that {@link #keyLength} gave, to an array's start. */
  void copyKey(long record, byte[] target, int length) {
    Extent segment = segmentOf(record);
    long at = offsetIn(segment, record, keyOffset + length);
    segment.memory().getBytes(at + keyOffset, target, 0, length);
  }

  private long word(long record, int offset) {
    Extent segment = segmentOf(record);
    return segment.memory().getPlain(offsetIn(segment, record, keyOffset) + offset);
  }

  private Extent segmentOf(long record) {
    // The branch is predicted, so the root's fields are loaded while the head is still on its way.
    int segment = Segments.segmentOf(record);
    return segment == 0 ? root : segments.get(segment);
  }

  private static long offsetOf(Extent segment, long record) {
    return segment.base() + Segments.offsetOf(record);
  }

  /** Returns where a record is in its segment's memory, and checks that so many bytes follow. */
  private static long offsetIn(Extent segment, long record, long bytes) {
    long offset = Segments.offsetOf(record);
    if (offset + bytes > segment.bytes()) {
      throw new SketchDamagedException("a record lies outside its segment");
    }
    return segment.base() + offset;
  }

  private static int lengthIn(long link) {
    return (int) (link >>> ADDRESS_BITS) & ((1 << LENGTH_BITS) - 1);
  }
}
