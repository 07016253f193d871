package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Copies whole sketches: to other memory, to bytes and back. A copy has the newest layout. */
public final class SketchCopies {
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

  /**
   * A stream must deliver one part in this many of the length it claims before that is allocated.
   */
  private static final int TRUST_RATIO = 8;

  private SketchCopies() {}

  public static FileIdentity identityOf(Sketch sketch) {
    return ((Handle) sketch).identity;
  }

  /** Returns the memory that a handle's sketch is in now. */
  public static Memory memoryOf(Sketch sketch) {
    return current(sketch).memory;
  }

  /** Returns the memory that a handle was opened on, whether or not its sketch is still there. */
  public static Memory firstMemoryOf(Sketch sketch) {
    return ((Handle) sketch).memory;
  }

  /** See {@link Handle#settle}. */
  public static void settle(Sketch sketch) {
    current(sketch).settle();
  }

  /** See {@link Handle#isResizable}. */
  public static boolean isResizable(Sketch sketch) {
    return ((Handle) sketch).isResizable();
  }

  /** See {@link Handle#freezeForCopy}. */
  public static void freeze(Sketch sketch) {
    current(sketch).freezeForCopy();
  }

  /** See {@link Handle#copyEntriesTo}. */
  public static void copyEntries(Sketch frozen, Sketch target) {
    current(frozen).copyEntriesTo(target);
  }

  public static byte[] toByteArray(Sketch sketch) {
    requireFitsArray(sketch.sizeInBytes());
    Memory copy = copyToDirect(sketch, FileIdentity.NONE);
    byte[] bytes = new byte[requireFitsArray(Growth.length(copy))];
    for (Extent extent : Growth.wholeSketch(copy)) {
      extent.memory().getBytes(extent.base(), bytes, (int) extent.offset(), (int) extent.bytes());
    }
    return bytes;
  }

  public static void write(Sketch sketch, OutputStream out) throws IOException {
    for (Extent extent : Growth.wholeSketch(copyToDirect(sketch, FileIdentity.NONE))) {
      long end = extent.base() + extent.bytes();
      extent.memory().forEachPiece(extent.base(), end, (piece, n) -> out.write(piece, 0, n));
    }
  }

  /** Returns a copy in direct memory. */
  public static <T extends Sketch> T privateCopy(Sketch sketch, Class<T> type) {
    Memory memory = copyToDirect(sketch, FileIdentity.NONE);
    return type.cast(new Header(current(sketch).spec, FileIdentity.NONE).attach(memory, false));
  }

  private static Handle current(Sketch sketch) {
    return ((Handle) sketch).current();
  }

  private static int requireFitsArray(long length) {
    if (length > MAX_ARRAY_BYTES) {
      throw new IllegalStateException(length + " bytes do not fit an array; use writeTo");
    }
    return (int) length;
  }

  private static Memory copyToDirect(Sketch sketch, FileIdentity identity) {
    try (Copy copy = Copy.begin(sketch)) {
      Memory memory = Memory.allocate(copy.firstLength());
      copy.writeTo(memory, identity);
      return memory;
    }
  }

  /** Reads one sketch, which only zeros may follow: a file that has grown can end with some. */
  public static <T extends Sketch> T read(byte[] bytes, Class<T> type)
      throws SketchFormatException {
    Header header = Header.parse(ByteBuffer.wrap(bytes));
    header.requireAtLeast(bytes.length);
    if (IntStream.range((int) header.length(), bytes.length).anyMatch(i -> bytes[i] != 0)) {
      throw new SketchFormatException(
          "too long: it has " + bytes.length + " bytes, but its header says " + header.length());
    }
    try {
      return read(new ByteArrayInputStream(bytes), type);
    } catch (SketchFormatException e) {
      throw e;
    } catch (IOException e) {
      throw new AssertionError("an array cannot fail to be read", e);
    }
  }

  public static <T extends Sketch> T read(InputStream in, Class<T> type) throws IOException {
    List<byte[]> early = new ArrayList<>(List.of(in.readNBytes(Header.BYTES)));
    Header header = Header.parse(new HeaderBytes(early.get(0)));
    header.spec().requireHandle(type);
    for (long at = Header.BYTES; at < header.length() / TRUST_RATIO; at += Memory.PIECE_BYTES) {
      early.add(readPiece(in, header, at));
    }
    Memory memory = Memory.allocate(header.length());
    long offset = 0;
    for (int i = 0; offset < header.length(); i++) {
      byte[] piece = i < early.size() ? early.get(i) : readPiece(in, header, offset);
      memory.putBytes(offset, piece, 0, piece.length);
      offset += piece.length;
    }
    StatusWords.set(memory, StatusWords.CLAIM, 0);
    Seal.markCopied(memory);
    T sketch = header.open(memory, type);
    sketch.verify();
    if (!header.isOutdated()) {
      return sketch;
    }
    Memory upgraded = copyToDirect(sketch, header.identity());
    return Header.parse(upgraded).open(upgraded, type);
  }

  private static byte[] readPiece(InputStream in, Header header, long offset) throws IOException {
    int wanted = (int) Math.min(Memory.PIECE_BYTES, header.length() - offset);
    byte[] piece = in.readNBytes(wanted);
    if (piece.length < wanted) {
      header.requireAtLeast(offset + piece.length);
    }
    return piece;
  }
}
