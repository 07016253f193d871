package io.shmsketch.spark;

import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * A small run of a sketch's bytes. Sketches travel between JVMs in pieces, so that no heap ever
 * holds a whole one.
 *
 * @param sketch the number of the sketch, among those of one round of merging
 * @param size the size of the whole sketch
 * @param checksum the checksum of its body
 * @param offset where in the sketch the bytes belong
 */
record Piece(int sketch, int size, int checksum, int offset, ByteBuffer bytes) {
  private static final int BYTES = 1 << 16;
  private static final int FIELD_BYTES = 4 * Integer.BYTES;
  private static final int HEADER_BYTES = 256;
  private static final ByteBuffer ZEROS = ByteBuffer.allocate(BYTES);

  /**
   * Cuts a sketch into encoded pieces as they are asked for, and leaves out those of only zeros.
   */
  static Iterator<byte[]> cut(int sketch, ByteBuffer whole) {
    int checksum = checksumOf(whole);
    int size = whole.capacity();
    return IntStream.iterate(0, offset -> offset < size, offset -> offset + BYTES)
        .mapToObj(
            offset ->
                new Piece(
                    sketch,
                    size,
                    checksum,
                    offset,
                    whole.slice(offset, Math.min(BYTES, size - offset))))
        .filter(piece -> !piece.bytes.equals(ZEROS))
        .map(Piece::encode)
        .iterator();
  }

  /** Leaves out the header, which has its own checksum, and an id that each attempt draws anew. */
  static int checksumOf(ByteBuffer whole) {
    CRC32C crc = new CRC32C();
    crc.update(whole.duplicate().position(HEADER_BYTES));
    return (int) crc.getValue();
  }

  static Piece decode(byte[] encoded) {
    ByteBuffer in = ByteBuffer.wrap(encoded);
    return new Piece(in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.slice());
  }

  /** Returns a plain array, which every serializer of Spark takes without registration. */
  private byte[] encode() {
    return ByteBuffer.allocate(FIELD_BYTES + bytes.remaining())
        .putInt(sketch)
        .putInt(size)
        .putInt(checksum)
        .putInt(offset)
        .put(bytes.duplicate())
        .array();
  }

  void copyInto(ByteBuffer whole) {
    whole.put(offset, bytes, 0, bytes.remaining());
  }
}
