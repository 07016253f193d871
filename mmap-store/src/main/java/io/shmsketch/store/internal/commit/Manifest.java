package io.shmsketch.store.internal.commit;

import io.shmsketch.SketchFormatException;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.naming.Permissions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * What a commit holds besides its sketches. docs/commits.md gives the bytes of its file.
 *
 * @param names those of its sketches, so that a missing file is noticed
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and callers get copies.
public record Manifest(byte[] position, long timeMillis, List<String> names) {
  static final String FILE = ".manifest";

  /** The letters SHMCOMM, and the version of this file's format. */
  private static final long MAGIC = 0x53_48_4D_43_4F_4D_4D_01L;

  static Manifest read(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int end = bytes.length - Integer.BYTES;
    if (end < Long.BYTES || ByteBuffer.wrap(bytes).getInt(end) != checksum(bytes, end)) {
      throw new SketchFormatException(file + ": damaged: its checksum does not match");
    }
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    if (in.readLong() != MAGIC) {
      throw new SketchFormatException(file + ": unknown format: try a newer release");
    }
    long timeMillis = in.readLong();
    byte[] position = in.readNBytes(in.readInt());
    List<String> names = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      names.add(in.readUTF());
    }
    return new Manifest(position, timeMillis, names);
  }

  /** Writes the file for all who may use its directory. */
  void write(Path file) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeLong(MAGIC);
    out.writeLong(timeMillis);
    out.writeInt(position.length);
    out.write(position);
    out.writeInt(names.size());
    for (String name : names) {
      out.writeUTF(name);
    }
    out.writeInt(checksum(bytes.toByteArray(), bytes.size()));
    Files.write(file, bytes.toByteArray());
    Permissions.ofFilesIn(Descriptor.directoryOf(file)).applyTo(file);
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
