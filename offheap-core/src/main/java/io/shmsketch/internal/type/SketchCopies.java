package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.FileIdentity;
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

/** Copies of whole sketches: to other memory, to bytes and back. */
public final class SketchCopies {
  private static final int PIECE_BYTES = 1 << 16;
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

  /**
   * A stream must deliver one part in this many of the length it claims before that is allocated.
   */
  private static final int TRUST_RATIO = 8;

  public interface PieceConsumer<E extends Exception> {
    void accept(byte[] piece, int length) throws E;
  }

  private SketchCopies() {}

  public static FileIdentity identityOf(Sketch sketch) {
    return ((Handle) sketch).identity;
  }

  /** Begins a copy, which will hold every update acknowledged before this call. */
  public static Spec<?> specOfCopy(Sketch source) {
    return ((Handle) source).specOfCopy();
  }

  /** Finishes a copy, into zeroed memory of the header's length, and seals it. */
  public static void copy(Sketch source, Header header, Memory target) {
    ((Handle) source).copyBodyTo(target);
    header.writeTo(target);
    Seal.apply(target);
  }

  public static byte[] toByteArray(Sketch sketch) {
    Spec<?> spec = specOfCopy(sketch);
    long size = spec.sizeInBytes();
    if (size > MAX_ARRAY_BYTES) {
      throw new IllegalStateException(size + " bytes do not fit an array; use writeTo");
    }
    byte[] bytes = new byte[(int) size];
    export(sketch, spec).getBytes(0, bytes, 0, bytes.length);
    return bytes;
  }

  public static void write(Sketch sketch, OutputStream out) throws IOException {
    forEachPiece(
        export(sketch, specOfCopy(sketch)), 0, (piece, length) -> out.write(piece, 0, length));
  }

  private static Memory export(Sketch sketch, Spec<?> spec) {
    Memory copy = Memory.allocate(spec.sizeInBytes());
    copy(sketch, new Header(spec, FileIdentity.NONE), copy);
    return copy;
  }

  public static <E extends Exception> void forEachPiece(
      Memory memory, long from, PieceConsumer<E> consumer) throws E {
    byte[] piece = new byte[(int) Math.min(PIECE_BYTES, memory.size())];
    for (long offset = from; offset < memory.size(); offset += piece.length) {
      int length = (int) Math.min(piece.length, memory.size() - offset);
      memory.getBytes(offset, piece, 0, length);
      consumer.accept(piece, length);
    }
  }

  public static <T extends Sketch> T read(byte[] bytes, Class<T> type)
      throws SketchFormatException {
    Header.parse(ByteBuffer.wrap(bytes)).requireExactly(bytes.length);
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
    Header header = Header.parse(ByteBuffer.wrap(early.get(0)));
    header.spec().requireHandle(type);
    for (long read = Header.BYTES; read < header.length() / TRUST_RATIO; read += PIECE_BYTES) {
      early.add(readPiece(in, header, read));
    }
    Memory memory = Memory.allocate(header.length());
    long offset = 0;
    for (int i = 0; offset < header.length(); i++) {
      byte[] piece = i < early.size() ? early.get(i) : readPiece(in, header, offset);
      memory.putBytes(offset, piece, 0, piece.length);
      offset += piece.length;
    }
    StatusWords.check(memory);
    StatusWords.set(memory, StatusWords.CLAIM, 0);
    Seal.markCopied(memory);
    T sketch = header.open(memory, type);
    sketch.verify();
    return sketch;
  }

  private static byte[] readPiece(InputStream in, Header header, long offset) throws IOException {
    int wanted = (int) Math.min(PIECE_BYTES, header.length() - offset);
    byte[] piece = in.readNBytes(wanted);
    if (piece.length < wanted) {
      header.requireAtLeast(offset + piece.length);
    }
    return piece;
  }
}
