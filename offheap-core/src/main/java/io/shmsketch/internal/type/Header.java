package io.shmsketch.internal.type;

import static io.shmsketch.internal.format.HeaderBytes.CREATION_ID_OFFSET;
import static io.shmsketch.internal.format.HeaderBytes.FILE_ID_OFFSET;
import static io.shmsketch.internal.format.HeaderBytes.FLAGS_OFFSET;
import static io.shmsketch.internal.format.HeaderBytes.LAYOUT_VERSION_OFFSET;
import static io.shmsketch.internal.format.HeaderBytes.LENGTH_OFFSET;
import static io.shmsketch.internal.format.HeaderBytes.NESTED_LAYOUT_VERSION_OFFSET;
import static io.shmsketch.internal.format.HeaderBytes.SNAPSHOT_TIME_OFFSET;
import static io.shmsketch.internal.format.HeaderBytes.VERSION_OFFSET;

import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.memory.WriterSeat;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * What a sketch's {@link HeaderBytes} say about it.
 *
 * <p>A header is always written in the newest format, and a file keeps the one that it was made in.
 * Format 1 lacks some fields, which are zero there. Formats 2 and 3 have the same fields.
 *
 * @param length the size of the whole sketch, which passes its spec's only if it has grown
 */
public record Header(Spec<?> spec, FileIdentity identity, long length) {

  /** The offset of the body. */
  public static final int BYTES = HeaderBytes.BYTES;

  /** Describes a sketch that has not grown. */
  public Header(Spec<?> spec, FileIdentity identity) {
    this(spec, identity, spec.sizeInBytes());
  }

  /** Reads the header at a buffer's position. */
  public static Header parse(ByteBuffer source) throws SketchFormatException {
    return parse(HeaderBytes.of(source));
  }

  /** Reads the header at the start of memory. */
  public static Header parse(Memory memory) throws SketchFormatException {
    return parse(HeaderBytes.of(memory));
  }

  public static Header parse(HeaderBytes bytes) throws SketchFormatException {
    bytes.check();
    try {
      Header header = decode(bytes);
      if (!header.encode(bytes.version()).hasSameFixedFields(bytes)) {
        throw new SketchFormatException("damaged header: its fields contradict each other");
      }
      return header;
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new SketchFormatException("damaged header: " + e.getMessage());
    }
  }

  private static Header decode(HeaderBytes header) throws SketchFormatException {
    ByteBuffer bytes = header.fields();
    int flags = header.version() == 1 ? 0 : bytes.getChar(FLAGS_OFFSET);
    if ((flags & ~HeaderBytes.KNOWN_FLAGS) != 0) {
      throw new SketchFormatException(
          "it needs features that are unknown here (flags 0x%x): try a newer release"
              .formatted(flags));
    }
    int layoutVersion = header.version() == 1 ? 1 : bytes.getChar(LAYOUT_VERSION_OFFSET);
    Optional<Spec<?>> nested = Optional.empty();
    if (header.version() > 1 && SpecFields.NESTED.isPresentIn(bytes)) {
      int nestedVersion = bytes.getChar(NESTED_LAYOUT_VERSION_OFFSET);
      nested = Optional.of(SpecFields.NESTED.read(bytes, nestedVersion, Optional.empty()));
    }
    Spec<?> spec = SpecFields.OWN.read(bytes, layoutVersion, nested).withFlags(flags);
    FileIdentity identity =
        new FileIdentity(
            bytes.getLong(CREATION_ID_OFFSET),
            bytes.getLong(FILE_ID_OFFSET),
            bytes.getLong(SNAPSHOT_TIME_OFFSET));
    long length = header.status(StatusWords.LENGTH);
    if (length == 0) {
      return new Header(spec, identity);
    }
    long longest = spec.layout().grows() ? SketchSpec.MAX_SIZE_IN_BYTES : spec.sizeInBytes();
    if (Checks.inRange("length", length, spec.sizeInBytes(), longest) % Long.BYTES != 0) {
      throw new IllegalArgumentException("its length is not a whole number of words");
    }
    return new Header(spec, identity, length);
  }

  /** Returns whether the sketch has a layout that this release only reads. */
  public boolean isOutdated() {
    return spec.isOutdated();
  }

  /** Writes the header into memory that nobody else can see yet. */
  public void writeTo(Memory memory) {
    memory.putBytes(0, toBytes(), 0, BYTES);
  }

  /** Returns the bytes that {@link #parse} reads back as this header. */
  public byte[] toBytes() {
    return encode(Sketch.FORMAT_VERSION).toByteArray();
  }

  private HeaderBytes encode(int format) {
    Layout<?> layout = spec.layout();
    HeaderBytes header = HeaderBytes.blank();
    ByteBuffer bytes = header.fields();
    bytes.putChar(FLAGS_OFFSET, (char) spec.flags());
    bytes.putChar(VERSION_OFFSET, (char) format);
    bytes.putChar(LAYOUT_VERSION_OFFSET, (char) (layout.version() - (format == 1 ? 1 : 0)));
    SpecFields.OWN.write(bytes, spec);
    bytes.putLong(LENGTH_OFFSET, spec.sizeInBytes());
    bytes.putLong(CREATION_ID_OFFSET, identity.creationId());
    bytes.putLong(FILE_ID_OFFSET, identity.fileId());
    bytes.putLong(SNAPSHOT_TIME_OFFSET, identity.snapshotMillis());
    if (layout instanceof NestingLayout<?> nesting) {
      bytes.putChar(NESTED_LAYOUT_VERSION_OFFSET, (char) nesting.inner().layout().version());
      SpecFields.NESTED.write(bytes, nesting.inner());
    }
    if (length > spec.sizeInBytes()) {
      bytes.putLong(StatusWords.LENGTH, StatusWords.encode(length));
    }
    return header.withChecksum();
  }

  /** Checks that {@code available} bytes can hold the sketch. */
  public void requireAtLeast(long available) throws SketchFormatException {
    if (available < length) {
      throw new SketchFormatException(
          "truncated: it has " + available + " of its " + length + " bytes");
    }
  }

  /**
   * Returns a handle on trusted memory. A single writer starts a new term. A store keeps a second
   * writer out, but nothing does so for a caller's buffer. The new term then stops the earlier
   * writer at its next update.
   */
  Sketch attach(Memory memory, boolean afterCrash) {
    if (spec.isSingleWriter() && !memory.isReadOnly()) {
      long stamp = memory.backing().writerStamp();
      long last;
      long term;
      do {
        last = StatusWords.get(memory, StatusWords.WRITER);
        term = stamp != 0 ? stamp : (last + 1) & StatusWords.VALUE_MASK;
      } while (!StatusWords.compareAndSet(memory, StatusWords.WRITER, last, term));
      memory.reserveFor(new WriterSeat(StatusWords.encode(term)));
    }
    return spec.layout().attach(new Attachment(this, memory, afterCrash));
  }

  /** Returns a handle on memory that starts with this header, if its content can be trusted. */
  public <T extends Sketch> T open(Memory memory, Class<T> type) throws SketchFormatException {
    spec.requireHandle(type);
    CrashEffect effect = spec.layout().crashEffect();
    try {
      boolean afterCrash = Seal.admit(memory, effect);
      T sketch = type.cast(attach(memory, afterCrash));
      Seal.beginWriting(memory, effect);
      return sketch;
    } catch (SketchDamagedException e) {
      throw new SketchFormatException(String.valueOf(e.getMessage()));
    }
  }
}
