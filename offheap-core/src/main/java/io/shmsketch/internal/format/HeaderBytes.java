package io.shmsketch.internal.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.memory.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * A private copy of the 256 bytes that start every sketch, with their offsets and checksum. What
 * the fields mean for a type is decided elsewhere, so this also serves a file that is damaged or
 * comes from a later release.
 */
public final class HeaderBytes {
  /** The size of the header, and so the offset of the body. */
  public static final int BYTES = 256;

  public static final int MAX_PARAMETERS = 8;

  public static final int MAGIC_OFFSET = 0;
  public static final int VERSION_OFFSET = MAGIC_OFFSET + Long.BYTES;
  public static final int TYPE_OFFSET = VERSION_OFFSET + Short.BYTES;
  public static final int HASH_OFFSET = TYPE_OFFSET + Short.BYTES;
  public static final int KEY_TYPE_OFFSET = HASH_OFFSET + Short.BYTES;
  public static final int SEED_OFFSET = KEY_TYPE_OFFSET + Short.BYTES;
  public static final int LENGTH_OFFSET = SEED_OFFSET + Long.BYTES;
  public static final int CREATION_ID_OFFSET = LENGTH_OFFSET + Long.BYTES;
  public static final int FILE_ID_OFFSET = CREATION_ID_OFFSET + Long.BYTES;
  public static final int SNAPSHOT_TIME_OFFSET = FILE_ID_OFFSET + Long.BYTES;
  public static final int PARAMETERS_OFFSET = SNAPSHOT_TIME_OFFSET + Long.BYTES;
  public static final int CHECKSUM_OFFSET = PARAMETERS_OFFSET + MAX_PARAMETERS * Long.BYTES;
  public static final int LAYOUT_VERSION_OFFSET = CHECKSUM_OFFSET + Integer.BYTES;

  /** Flags for features that a reader must understand, or else refuse the sketch. */
  public static final int FLAGS_OFFSET = LAYOUT_VERSION_OFFSET + Short.BYTES;

  /** The flag of a sketch that is updated without atomics, by one thread at a time. */
  public static final int SINGLE_WRITER_FLAG = 1;

  /** The flag of a sketch whose capacity was set by a resize, and not by its programs. */
  public static final int RESIZED_FLAG = 2;

  /** The flag of a sketch whose time comes only from the clocks that its programs give it. */
  public static final int EVENT_TIME_FLAG = 4;

  public static final int KNOWN_FLAGS = SINGLE_WRITER_FLAG | RESIZED_FLAG | EVENT_TIME_FLAG;

  /** See {@link StatusWords}. */
  public static final int STATUS_OFFSET = FLAGS_OFFSET + Short.BYTES;

  /** The rest of the header is for the spec of the sketches that a sketch holds. */
  public static final int NESTED_SPEC_OFFSET = StatusWords.END;

  // A nested spec has the sketch's own fields from the type to the seed, in the same order.
  public static final int NESTED_LAYOUT_VERSION_OFFSET = NESTED_SPEC_OFFSET;
  public static final int NESTED_TYPE_OFFSET = NESTED_LAYOUT_VERSION_OFFSET + Short.BYTES;
  public static final int NESTED_PARAMETERS_OFFSET =
      NESTED_TYPE_OFFSET + LENGTH_OFFSET - TYPE_OFFSET;

  private static final byte[] MAGIC = "SHMSKTCH".getBytes(US_ASCII);

  private final byte[] array;
  private final int present;

  /** Copies the start of a sketch, which may be shorter than a header. */
  public HeaderBytes(byte[] start) {
    this.array = Arrays.copyOf(start, BYTES);
    this.present = Math.min(start.length, BYTES);
  }

  /** Returns a header that is zero after its magic. */
  public static HeaderBytes blank() {
    return new HeaderBytes(Arrays.copyOf(MAGIC, BYTES));
  }

  /** Copies the header at a buffer's position. */
  public static HeaderBytes of(ByteBuffer buffer) {
    byte[] start = new byte[Math.min(BYTES, buffer.remaining())];
    buffer.get(buffer.position(), start);
    return new HeaderBytes(start);
  }

  /** Copies the header at the start of memory, each word whole. */
  public static HeaderBytes of(Memory memory) {
    HeaderBytes header = new HeaderBytes(new byte[(int) Math.min(BYTES, memory.size())]);
    for (int at = 0; at + Long.BYTES <= header.present; at += Long.BYTES) {
      header.fields().putLong(at, memory.getVolatile(at));
    }
    return header;
  }

  /** Returns a little-endian view, through which fields are read and written. */
  public ByteBuffer fields() {
    return ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN);
  }

  public byte[] toByteArray() {
    return array.clone();
  }

  /** Returns the value of one of the {@link StatusWords}, or 0 if the word is damaged. */
  public long status(int offset) {
    long word = fields().getLong(offset);
    return StatusWords.isIntact(word) ? word & StatusWords.VALUE_MASK : 0;
  }

  /** Sets the checksum, once every other field has been written. */
  public HeaderBytes withChecksum() {
    fields().putInt(CHECKSUM_OFFSET, checksum());
    return this;
  }

  /** Returns whether two headers are equal, apart from the words that change. */
  public boolean hasSameFixedFields(HeaderBytes other) {
    return Arrays.equals(array, 0, STATUS_OFFSET, other.array, 0, STATUS_OFFSET)
        && Arrays.equals(array, NESTED_SPEC_OFFSET, BYTES, other.array, NESTED_SPEC_OFFSET, BYTES);
  }

  /** Returns whether the magic is there, with at most one byte of it damaged. */
  public boolean resemblesSketch() {
    int damaged = 0;
    for (int i = 0; i < MAGIC.length; i++) {
      damaged += array[i] == MAGIC[i] ? 0 : 1;
    }
    return damaged <= 1;
  }

  /** Returns whether the fixed fields are gone, as in a file that was emptied, cut off or wiped. */
  public boolean isErased() {
    return IntStream.range(0, STATUS_OFFSET)
        .allMatch(i -> array[i] == 0 || (i < MAGIC.length && array[i] == MAGIC[i]));
  }

  /** Checks that this is a whole and undamaged header, of a format that this release reads. */
  public void check() throws SketchFormatException {
    if (present == 0) {
      throw new SketchFormatException("not a sketch: it is empty");
    }
    if (!Arrays.equals(array, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
      throw new SketchFormatException("not a sketch: it does not start with SHMSKTCH");
    }
    if (present < BYTES) {
      throw new SketchFormatException("truncated: it ends inside the header");
    }
    if (version() < 1 || version() > Sketch.FORMAT_VERSION) {
      throw new SketchFormatException(
          "unknown format version %d: this release reads versions 1 to %d"
              .formatted(version(), Sketch.FORMAT_VERSION));
    }
    if (fields().getInt(CHECKSUM_OFFSET) != checksum()) {
      throw new SketchFormatException("damaged header: its checksum does not match");
    }
    for (int offset = STATUS_OFFSET; offset < StatusWords.END; offset += Long.BYTES) {
      if (!StatusWords.isIntact(fields().getLong(offset))) {
        throw new SketchFormatException("damaged header: bad status word at byte " + offset);
      }
    }
  }

  /** Returns the version of the file format. */
  public int version() {
    return fields().getChar(VERSION_OFFSET);
  }

  private int checksum() {
    CRC32C crc = new CRC32C();
    crc.update(array, 0, CHECKSUM_OFFSET);
    if (version() > 1) {
      crc.update(array, LAYOUT_VERSION_OFFSET, STATUS_OFFSET - LAYOUT_VERSION_OFFSET);
      crc.update(array, NESTED_SPEC_OFFSET, BYTES - NESTED_SPEC_OFFSET);
    }
    return (int) crc.getValue();
  }
}
