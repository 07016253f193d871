package io.shmsketch.store;

import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;

/** An existing file, mapped after its header and length were checked. */
record MappedFile(Header header, Memory memory) implements AutoCloseable {
  private static final int PAGE_BYTES = 4096;

  /** Maps all of {@code file}, which has or will have the name {@code sketch}. */
  static MappedFile open(Path sketch, Path file, Mapping.Use use) throws IOException {
    return map(sketch, file, use, true);
  }

  /** Maps only the header, which is enough to claim the file even if its body is damaged. */
  static MappedFile openHeader(Path sketch, Path file, Mapping.Use use) throws IOException {
    return map(sketch, file, use, false);
  }

  private static MappedFile map(Path sketch, Path file, Mapping.Use use, boolean whole)
      throws IOException {
    if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
      throw new SketchFormatException(sketch + ": not a sketch: it is not a regular file");
    }
    try (FileChannel channel =
        use.readOnly
            ? FileChannel.open(file)
            : FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      byte[] start = Channels.newInputStream(channel).readNBytes(Header.BYTES);
      Header header = Header.parse(ByteBuffer.wrap(start));
      if (whole) { // mapping for writing would silently extend a short file
        long bytes = channel.size();
        // Other libraries, such as Chronicle, pad a file that they map to whole pages.
        header.requireExactly(bytes % PAGE_BYTES == 0 ? Math.min(bytes, header.length()) : bytes);
      }
      long size = whole ? header.length() : Header.BYTES;
      Memory memory = FileBacking.map(channel, size, use, sketch, file, header.identity().fileId());
      try {
        StatusWords.check(memory);
      } catch (SketchFormatException e) {
        memory.close();
        throw e;
      }
      return new MappedFile(header, memory);
    } catch (SketchFormatException e) {
      throw named(sketch, e);
    }
  }

  static SketchFormatException named(Path sketch, SketchFormatException cause) {
    SketchFormatException named = new SketchFormatException(sketch + ": " + cause.getMessage());
    named.initCause(cause);
    return named;
  }

  long claim() {
    return StatusWords.get(memory, StatusWords.CLAIM);
  }

  boolean changeClaim(long expected, long claim) {
    return StatusWords.compareAndSet(memory, StatusWords.CLAIM, expected, claim);
  }

  @Override
  public void close() {
    memory.close();
  }
}
