package io.shmsketch.cardinality;

import io.shmsketch.SketchFormatException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The little-endian bytes of a sketch that Apache DataSketches may have written. They all start
 * with a <em>preamble</em>, whose first 8 bytes have the fields that are named here.
 */
final class DataSketchesBytes {
  static final int FIRST_WORD_BYTES = 8;
  static final int PREAMBLE_SIZE_OFFSET = 0;
  static final int VERSION_OFFSET = 1;
  static final int FAMILY_OFFSET = 2;
  static final int LOG_TABLE_SIZE_OFFSET = 4;
  static final int FLAGS_OFFSET = 5;

  static final int BIG_ENDIAN_FLAG = 1;
  static final int READ_ONLY_FLAG = 2;
  static final int EMPTY_FLAG = 4;
  static final int COMPACT_FLAG = 8;

  static final int ALPHA_FAMILY = 1;
  static final int COMPACT_FAMILY = 3;
  static final int UNION_FAMILY = 4;
  static final int HLL_FAMILY = 7;

  private final ByteBuffer bytes;
  private final String expected;

  /** Wraps bytes that should be those of the {@code expected} kind of sketch. */
  DataSketchesBytes(byte[] bytes, String expected) throws SketchFormatException {
    this.bytes = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    this.expected = expected;
    requireAtLeast(FIRST_WORD_BYTES);
  }

  /** Writes the fields that every preamble starts with, and returns a view for the rest. */
  static ByteBuffer start(byte[] zeros, int preambleSize, int version, int family, int flags) {
    return ByteBuffer.wrap(zeros)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(PREAMBLE_SIZE_OFFSET, (byte) preambleSize)
        .put(VERSION_OFFSET, (byte) version)
        .put(FAMILY_OFFSET, (byte) family)
        .put(FLAGS_OFFSET, (byte) flags);
  }

  /** Returns the bytes, to be read only within a length that has been required. */
  ByteBuffer buffer() {
    return bytes;
  }

  int length() {
    return bytes.capacity();
  }

  int unsigned(int offset) {
    return bytes.get(offset) & 0xFF;
  }

  boolean hasFlag(int flag) {
    return (unsigned(FLAGS_OFFSET) & flag) != 0;
  }

  /** Checks that the sketch is of a family from {@code first} to {@code last}, and returns it. */
  int family(int first, int last) throws SketchFormatException {
    int family = unsigned(FAMILY_OFFSET);
    if (family >= first && family <= last) {
      require(!hasFlag(BIG_ENDIAN_FLAG), "it is marked as big-endian");
      return family;
    }
    if (family >= ALPHA_FAMILY && family <= UNION_FAMILY) {
      throw invalid("it is a Theta sketch");
    }
    throw invalid(family == HLL_FAMILY ? "it is a HyperLogLog" : "its family is " + family);
  }

  void requireAtLeast(long length) throws SketchFormatException {
    if (length() < length) {
      throw invalid("it is truncated: it has " + length() + " of its " + length + " bytes");
    }
  }

  void requireLength(long length) throws SketchFormatException {
    requireAtLeast(length);
    if (length() > length) {
      throw invalid("it has " + length() + " bytes, but its preamble says " + length);
    }
  }

  void require(boolean holds, String otherwise) throws SketchFormatException {
    if (!holds) {
      throw invalid(otherwise);
    }
  }

  SketchFormatException invalid(String cause) {
    return new SketchFormatException("not a DataSketches " + expected + ": " + cause);
  }
}
