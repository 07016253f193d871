package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.format.StatusWords;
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

  /** Returns the memory of a handle that is open. */
  public static Memory memoryOf(Sketch sketch) {
    return ((Handle) sketch).memory;
  }

  /** See {@link Handle#settle}. */
  public static void settle(Sketch sketch) {
    ((Handle) sketch).settle();
  }

  /** Tells a new handle how to reach the sketch that may one day take its place. */
  public static void setSuccessor(Sketch sketch, Successor successor) {
    ((Handle) sketch).successor = successor;
  }

  /** Begins a copy, which will hold every update acknowledged before this call. */
  public static Header beginCopy(Sketch source, FileIdentity identity) {
    Handle handle = (Handle) source;
    return new Header(handle.spec, identity, handle.lengthOfCopy());
  }

  /** Finishes a copy, into zeroed memory of the header's length, and seals it. */
  public static void finishCopy(Sketch source, Header header, Memory target) {
    ((Handle) source).copyBodyTo(target);
    header.writeTo(target);
    Seal.apply(target);
  }

  /** See {@link Handle#freezeForCopy}. */
  public static void freeze(Sketch sketch) {
    ((Handle) sketch).freezeForCopy();
  }

  /** See {@link Handle#copyEntriesTo}. */
  public static void copyEntries(Sketch frozen, Sketch target) {
    ((Handle) frozen).copyEntriesTo(target);
  }

  public static byte[] toByteArray(Sketch sketch) {
    Header header = beginCopy(sketch, FileIdentity.NONE);
    if (header.length() > MAX_ARRAY_BYTES) {
      throw new IllegalStateException(header.length() + " bytes do not fit an array; use writeTo");
    }
    byte[] bytes = new byte[(int) header.length()];
    copyToDirect(sketch, header).getBytes(0, bytes, 0, bytes.length);
    return bytes;
  }

  public static void write(Sketch sketch, OutputStream out) throws IOException {
    Memory copy = copyToDirect(sketch, beginCopy(sketch, FileIdentity.NONE));
    copy.forEachPiece(0, copy.size(), (piece, length) -> out.write(piece, 0, length));
  }

  private static Memory copyToDirect(Sketch sketch, Header header) {
    Memory copy = Memory.allocate(header.length());
    finishCopy(sketch, header, copy);
    return copy;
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
    Header upgraded = beginCopy(sketch, header.identity());
    return upgraded.open(copyToDirect(sketch, upgraded), type);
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
