package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeyType;
import io.shmsketch.internal.key.KeyView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Standard output, as UTF-8 bytes that are held until {@link #flush}. */
final class Output {
  private static final int FLUSH_BYTES = 1 << 16;

  /** The reader of the output has gone. */
  static final class ClosedPipe extends IOException {
    private static final long serialVersionUID = 1;

    ClosedPipe() {
      super("the output was closed");
    }
  }

  private final WritableByteChannel channel;
  private final BooleanSupplier isPipe;
  private byte[] bytes = new byte[2 * FLUSH_BYTES];
  private int size;
  private int written;

  Output(WritableByteChannel channel, BooleanSupplier isPipe) {
    this.channel = channel;
    this.isPipe = isPipe;
  }

  Output bytes(byte[] source, int offset, int length) {
    if (size + length + 1 > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (size + length));
    }
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
    return this;
  }

  Output text(String text) {
    byte[] encoded = text.getBytes(UTF_8);
    return bytes(encoded, 0, encoded.length);
  }

  Output key(KeyBatch keys, int index) {
    return bytes(keys.array(), keys.offset(index), keys.length(index));
  }

  /** Prints a stored key and its value as one line. */
  void entry(KeyType type, byte[] key, int length, String value) throws IOException {
    if (type == KeyType.LONG) {
      text(Long.toString(KeyView.asLong(key, length)));
    } else {
      for (int at = 0; at < length; at++) { // only a Java program can have put these in a key
        switch (key[at]) {
          case '\n' -> text("\\n");
          case '\r' -> text("\\r");
          default -> bytes(key, at, 1);
        }
      }
    }
    text("\t" + value).endLine().flushIfLarge();
  }

  /** Ends a line that has just been given some content. */
  Output endLine() {
    bytes[size++] = '\n';
    return this;
  }

  void line(String text) throws IOException {
    text(text).endLine().flush();
  }

  void flushIfLarge() throws IOException {
    if (size >= FLUSH_BYTES) {
      flush();
    }
  }

  void flush() throws IOException {
    try {
      while (written < size) {
        int count = channel.write(ByteBuffer.wrap(bytes, written, size - written));
        written += count;
        if (count == 0) { // somebody made the descriptor non-blocking
          LockSupport.parkNanos(1_000_000);
        }
      }
    } catch (IOException e) {
      throw isPipe.getAsBoolean()
          ? new ClosedPipe()
          : new IOException("cannot write the output: " + e.getMessage(), e);
    }
    size = 0;
    written = 0;
  }

  /** Returns how many held lines have not been written whole. */
  long unwrittenLines() {
    return IntStream.range(written, size).filter(i -> bytes[i] == '\n').count();
  }

  /** Forgets what could not be written. */
  void discard() {
    size = 0;
    written = 0;
  }
}
