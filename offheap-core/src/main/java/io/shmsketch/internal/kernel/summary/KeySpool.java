package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.kernel.summary.Summary.Held;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds any number of a summary's keys in a bounded heap. They are kept in portions, and each full
 * portion goes to a temporary file. The file has no name, so a kill leaves nothing behind. It is
 * not used through a channel, which an interrupted thread would close.
 */
final class KeySpool implements Closeable {
  private static final int PORTION_BYTES = 4 << 20;
  private static final int HEAP_BYTES_PER_KEY = 64;
  private static final int FILE_BYTES_PER_KEY = Character.BYTES + 2 * Long.BYTES;

  private final List<Held> portion = new ArrayList<>();
  private int keyBytes;
  private @Nullable RandomAccessFile file;

  void add(Held held) {
    portion.add(held);
    keyBytes += held.key().length;
    if (keyBytes + portion.size() * HEAP_BYTES_PER_KEY >= PORTION_BYTES) {
      try {
        spill();
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }

  /** Passes on every key. Only {@link #close} may follow. */
  void drainTo(Consumer<Held> sink) throws IOException {
    portion.forEach(sink);
    if (file == null) {
      return;
    }
    for (file.seek(0); file.getFilePointer() < file.length(); portion.forEach(sink)) {
      byte[] bytes = new byte[file.readInt()];
      file.readFully(bytes);
      portion.clear();
      for (ByteBuffer in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
        byte[] key = new byte[in.getChar()];
        portion.add(new Held(key, in.get(key).getLong(), in.getLong()));
      }
    }
  }

  private void spill() throws IOException {
    if (file == null) {
      Path path = Files.createTempFile("shmsketch-merge", null);
      try {
        file = new RandomAccessFile(path.toFile(), "rw");
      } finally {
        Files.delete(path);
      }
    }
    byte[] bytes = new byte[keyBytes + portion.size() * FILE_BYTES_PER_KEY];
    ByteBuffer out = ByteBuffer.wrap(bytes);
    for (Held held : portion) {
      out.putChar((char) held.key().length).put(held.key());
      out.putLong(held.count()).putLong(held.certain());
    }
    file.writeInt(bytes.length);
    file.write(bytes);
    portion.clear();
    keyBytes = 0;
  }

  static UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException(
        "a merge this large needs a temporary file in java.io.tmpdir: " + cause.getMessage(),
        cause);
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
