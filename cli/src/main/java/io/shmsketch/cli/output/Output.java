package io.shmsketch.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.cli.text.Escapes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Standard output, as bytes that are held until {@link #flush}. A {@code PrintStream} would hide a
 * failed write, and {@code dedup} must know which lines never got out.
 */
public final class Output {
  private static final int FLUSH_BYTES = 1 << 16;

  /** The reader of the output has gone. */
  public static final class ClosedPipe extends IOException {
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
  private @Nullable KeySpeller speller;

  public Output(WritableByteChannel channel, BooleanSupplier isPipe) {
    this.channel = channel;
    this.isPipe = isPipe;
  }

  public Output bytes(byte[] source, int offset, int length) {
    if (size + length + 1 > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (size + length));
    }
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
    return this;
  }

  public Output text(String text) {
    byte[] encoded = text.getBytes(UTF_8);
    return bytes(encoded, 0, encoded.length);
  }

  /** Appends a key as one column of a report. See {@link Escapes}. */
  public Output escaped(byte[] key, int offset, int length) {
    if (Escapes.isPlainAscii(key, offset, length)) {
      return bytes(key, offset, length);
    }
    speller = speller == null ? new KeySpeller() : speller;
    speller.append(key, offset, length, this);
    return this;
  }

  /** Ends a column that has just been given some content. */
  public Output tab() {
    bytes[size++] = '\t';
    return this;
  }

  /** Ends a line that has just been given some content. */
  public Output endLine() {
    bytes[size++] = '\n';
    return this;
  }

  public void line(String text) throws IOException {
    text(text).endLine().flush();
  }

  public void flushIfLarge() throws IOException {
    if (size >= FLUSH_BYTES) {
      flush();
    }
  }

  public void flush() throws IOException {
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
  public long unwrittenLines() {
    return IntStream.range(written, size).filter(i -> bytes[i] == '\n').count();
  }

  /** Forgets what could not be written. */
  public void discard() {
    size = 0;
    written = 0;
  }
}
