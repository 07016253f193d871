package io.shmsketch.internal.type;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The fixed half of the header, which never changes once a sketch is visible. {@link StatusWords}
 * is the other half.
 */
public record Header(Spec<?> spec, FileIdentity identity) {
  public static final int FORMAT_VERSION = 1;

  static final int MAGIC_OFFSET = 0;
  static final int VERSION_OFFSET = MAGIC_OFFSET + Long.BYTES;
  static final int TYPE_OFFSET = VERSION_OFFSET + Short.BYTES;
  static final int HASH_OFFSET = TYPE_OFFSET + Short.BYTES;
  static final int KEY_TYPE_OFFSET = HASH_OFFSET + Short.BYTES;
  static final int SEED_OFFSET = KEY_TYPE_OFFSET + Short.BYTES;
  static final int LENGTH_OFFSET = SEED_OFFSET + Long.BYTES;
  static final int CREATION_ID_OFFSET = LENGTH_OFFSET + Long.BYTES;
  static final int FILE_ID_OFFSET = CREATION_ID_OFFSET + Long.BYTES;
  static final int SNAPSHOT_TIME_OFFSET = FILE_ID_OFFSET + Long.BYTES;
  static final int PARAMETERS_OFFSET = SNAPSHOT_TIME_OFFSET + Long.BYTES;
  static final int MAX_PARAMETERS = 8;
  static final int CHECKSUM_OFFSET = PARAMETERS_OFFSET + MAX_PARAMETERS * Long.BYTES;
  public static final int FIXED_BYTES = CHECKSUM_OFFSET + Long.BYTES;

  /** The size of both halves, and so the offset of the body. */
  public static final int BYTES = 2 * FIXED_BYTES;

  private static final long MAGIC = 0x4843544B534D4853L; // "SHMSKTCH"
  private static final List<KeyType> KEY_TYPES =
      List.of(KeyType.UNDECLARED, KeyType.TEXT, KeyType.LONG);

  /** Returns the size of the whole sketch. */
  public long length() {
    return spec.sizeInBytes();
  }

  /** Reads the header at a buffer's position. */
  public static Header parse(ByteBuffer source) throws SketchFormatException {
    ByteBuffer bytes = source.slice().order(ByteOrder.LITTLE_ENDIAN);
    if (!bytes.hasRemaining()) {
      throw new SketchFormatException("not a sketch: it is empty");
    }
    if (bytes.remaining() < Long.BYTES || bytes.getLong(MAGIC_OFFSET) != MAGIC) {
      throw new SketchFormatException("not a sketch: it does not start with SHMSKTCH");
    }
    if (bytes.remaining() < BYTES) {
      throw new SketchFormatException("truncated: it ends inside the header");
    }
    int version = bytes.getChar(VERSION_OFFSET);
    if (version != FORMAT_VERSION) {
      throw new SketchFormatException(
          "unknown format version " + version + ": this release reads version " + FORMAT_VERSION);
    }
    if (bytes.getLong(CHECKSUM_OFFSET) != checksum(bytes)) {
      throw new SketchFormatException("damaged header: its checksum does not match");
    }
    try {
      Header header = decode(bytes);
      if (!header.encode().equals(bytes.slice(0, FIXED_BYTES))) {
        throw new SketchFormatException("damaged header: its fields contradict each other");
      }
      return header;
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new SketchFormatException("damaged header: " + e.getMessage());
    }
  }

  /** Reads the header at the start of memory. */
  public static Header parse(Memory memory) throws SketchFormatException {
    byte[] bytes = new byte[(int) Math.min(BYTES, memory.size())];
    memory.getBytes(0, bytes, 0, bytes.length);
    return parse(ByteBuffer.wrap(bytes));
  }

  private static Header decode(ByteBuffer bytes) throws SketchFormatException {
    int typeId = bytes.getChar(TYPE_OFFSET);
    SketchType<?> type =
        SketchTypes.withId(typeId)
            .orElseThrow(
                () ->
                    new SketchFormatException("unknown type " + typeId + ": try a newer release"));
    long[] words = new long[MAX_PARAMETERS];
    Arrays.setAll(words, i -> bytes.getLong(PARAMETERS_OFFSET + i * Long.BYTES));
    int keys =
        Checks.intInRange("key type", bytes.getChar(KEY_TYPE_OFFSET), 0, KEY_TYPES.size() - 1);
    return new Header(
        new Spec<>(type.decoder().apply(words), bytes.getLong(SEED_OFFSET), KEY_TYPES.get(keys)),
        new FileIdentity(
            bytes.getLong(CREATION_ID_OFFSET),
            bytes.getLong(FILE_ID_OFFSET),
            bytes.getLong(SNAPSHOT_TIME_OFFSET)));
  }

  public void writeTo(Memory memory) {
    memory.putBytes(0, encode().array(), 0, FIXED_BYTES);
  }

  /** Returns the bytes that {@link #parse} reads back as this header. */
  public byte[] toBytes() {
    return Arrays.copyOf(encode().array(), BYTES);
  }

  private ByteBuffer encode() {
    Layout<?> layout = spec.layout();
    ByteBuffer bytes = ByteBuffer.allocate(FIXED_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.putLong(MAGIC_OFFSET, MAGIC);
    bytes.putChar(VERSION_OFFSET, (char) FORMAT_VERSION);
    bytes.putChar(TYPE_OFFSET, (char) SketchTypes.idOf(layout.type()));
    bytes.putChar(HASH_OFFSET, (char) layout.hashFunction().id());
    bytes.putChar(KEY_TYPE_OFFSET, (char) KEY_TYPES.indexOf(spec.keyType()));
    bytes.putLong(SEED_OFFSET, spec.seed());
    bytes.putLong(LENGTH_OFFSET, length());
    bytes.putLong(CREATION_ID_OFFSET, identity.creationId());
    bytes.putLong(FILE_ID_OFFSET, identity.fileId());
    bytes.putLong(SNAPSHOT_TIME_OFFSET, identity.snapshotMillis());
    List<Parameter> parameters = layout.parameters();
    for (int i = 0; i < parameters.size(); i++) {
      bytes.putLong(PARAMETERS_OFFSET + i * Long.BYTES, parameters.get(i).word());
    }
    return bytes.putLong(CHECKSUM_OFFSET, checksum(bytes));
  }

  private static long checksum(ByteBuffer bytes) {
    byte[] covered = new byte[CHECKSUM_OFFSET];
    bytes.get(0, covered);
    CRC32C crc = new CRC32C();
    crc.update(covered);
    return crc.getValue();
  }

  /** Checks that {@code available} bytes can hold the sketch. */
  public void requireAtLeast(long available) throws SketchFormatException {
    if (available < length()) {
      throw new SketchFormatException(
          "truncated: it has " + available + " of its " + length() + " bytes");
    }
  }

  /** Checks that {@code available} bytes are the sketch and nothing else. */
  public void requireExactly(long available) throws SketchFormatException {
    requireAtLeast(available);
    if (available > length()) {
      throw new SketchFormatException(
          "too long: it has " + available + " bytes, but its header says " + length());
    }
  }

  /** Returns a handle on memory that starts with this header, if its content can be trusted. */
  public <T extends Sketch> T open(Memory memory, Class<T> type) throws SketchFormatException {
    spec.requireHandle(type);
    StatusWords.check(memory);
    CrashEffect effect = spec.layout().crashEffect();
    boolean afterCrash = Seal.admit(memory, effect);
    try {
      T sketch = type.cast(spec.layout().attach(new Attachment(this, memory, afterCrash)));
      Seal.beginWriting(memory, effect);
      return sketch;
    } catch (SketchDamagedException e) {
      throw new SketchFormatException(String.valueOf(e.getMessage()));
    }
  }
}
