package io.shmsketch.server.internal.keyspace;

import io.shmsketch.server.internal.resp.Bytes;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * The record of a key that is passing from one value to another, which takes several steps. {@link
 * Handovers} keeps it in the store until the last of them is done.
 *
 * @param source for a rename, the key that has the value before
 * @param inode for a sketch's rename, what tells the sketch's file from any other that gets one of
 *     the names
 * @param deadline this and the rest are the note that the key's new sketch is to have
 */
public record Handover(
    Kind kind, Bytes key, Bytes source, String inode, long deadline, int listed, boolean shrunk) {
  private static final Bytes NOTHING = Bytes.of("");
  private static final int FIXED_BYTES = 2 + Long.BYTES + 4 * Integer.BYTES;

  /** The record holds a kind's ordinal. */
  public enum Kind {
    STRING_OVER_SKETCH,
    RENAME,
    STRING_TO_HYPERLOGLOG,
    RENAME_STRING
  }

  /** Returns the record of anything but a rename. */
  public static Handover of(Kind kind, Bytes key) {
    return new Handover(kind, key, NOTHING, "", Keyspace.NEVER, 0, false);
  }

  /** Returns the record of a string's rename. */
  public static Handover ofString(Bytes from, Bytes to) {
    return new Handover(Kind.RENAME_STRING, to, from, "", Keyspace.NEVER, 0, false);
  }

  @SuppressWarnings("EnumOrdinal")
  public byte[] toBytes() {
    Bytes file = Bytes.of(inode);
    ByteBuffer out =
        ByteBuffer.allocate(FIXED_BYTES + key.length() + source.length() + file.length());
    out.put((byte) kind.ordinal());
    for (Bytes each : new Bytes[] {key, source, file}) {
      out.putInt(each.length()).put(each.toArray());
    }
    return out.putLong(deadline).putInt(listed).put((byte) (shrunk ? 1 : 0)).array();
  }

  @SuppressWarnings("EnumOrdinal")
  static Handover fromBytes(byte[] bytes) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      return new Handover(
          Kind.values()[in.get()],
          next(in),
          next(in),
          next(in).toString(),
          in.getLong(),
          in.getInt(),
          in.get() != 0);
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IOException("its record in " + KeyNames.NOTES + " is damaged", e);
    }
  }

  private static Bytes next(ByteBuffer in) {
    int length = in.getInt();
    Objects.checkFromIndexSize(0, length, in.remaining());
    byte[] bytes = new byte[length];
    in.get(bytes);
    return Bytes.of(bytes);
  }
}
