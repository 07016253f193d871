package io.shmsketch.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.Sketch;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;

/**
 * Cuts input into records, one for each line of valid UTF-8, in bounded memory. It drops line ends,
 * byte-order marks and blank lines, and throws {@link BadRecordException} for a bad line.
 *
 * <p>Reading is separate from cutting, so that the caller can answer the lines that it has before
 * it waits for more. Line ends are sought eight bytes at a time, and only a line that is not ASCII
 * is decoded, which makes this several times faster than a {@code BufferedReader}.
 */
public final class LineReader {
  public static final int MAX_LINE_BYTES = Sketch.MAX_KEY_BYTES;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101_0101_0101_0101L;
  private static final long TOP_BITS = ONES << 7;
  private static final byte[] BOM = "\uFEFF".getBytes(UTF_8);
  private static final int READ_BYTES = 1 << 16;

  private final InputStream in;
  private final Charset charset;
  private final CharsetDecoder validator = UTF_8.newDecoder();
  private final CharBuffer discard = CharBuffer.allocate(1024);
  private final byte[] buffer = new byte[MAX_LINE_BYTES + 2 * READ_BYTES];
  private int next;
  private int filled;
  private boolean ended;

  private long number;
  private int start;
  private int end;

  LineReader(InputStream in, Charset charset) {
    this.in = charset.equals(UTF_8) ? in : new Transcoder(in, charset);
    this.charset = charset;
    buffer[0] = '\n';
  }

  /** Moves lines that have been read whole into {@code records}. Returns true if that filled it. */
  public boolean moveLinesTo(Records records) {
    while (nextLine()) {
      records.add(buffer, start, end - start, number);
      if (records.isFull()) {
        return true;
      }
    }
    return false;
  }

  private boolean nextLine() {
    while (next < filled) {
      int at = next;
      long highBits = 0;
      long word;
      long newline;
      for (; ; at += Long.BYTES) { // a newline just past the data ends the scan
        word = (long) WORDS.get(buffer, at);
        long difference = word ^ ('\n' * ONES);
        newline = (difference - ONES) & ~difference & TOP_BITS;
        if (newline != 0) {
          break;
        }
        highBits |= word;
      }
      at += Long.numberOfTrailingZeros(newline) / Byte.SIZE;
      if (at == filled && !ended) {
        return false;
      }
      if (take(at, ((highBits | (word & (newline - 1))) & TOP_BITS) == 0)) {
        return true;
      }
    }
    return false;
  }

  /** Makes the bytes up to a newline the current line. Returns false if it is blank. */
  private boolean take(int newline, boolean ascii) {
    number++;
    start = next;
    end = newline > start && buffer[newline - 1] == '\r' ? newline - 1 : newline;
    next = newline + 1;
    if (!ascii) {
      if (Arrays.equals(buffer, start, start + BOM.length, BOM, 0, BOM.length)) {
        start += BOM.length;
      }
      requireUtf8();
    }
    if (end - start > MAX_LINE_BYTES) {
      throw tooLong();
    }
    if (number == 1 && newline == filled && Bytes.lastIndexOf('\r', buffer, start, end) >= 0) {
      throw new BadRecordException(
          number, "its lines end in a carriage return alone; convert it with tr '\\r' '\\n'");
    }
    return Bytes.endOfText(buffer, start, end) > start;
  }

  private void requireUtf8() {
    ByteBuffer line = ByteBuffer.wrap(buffer, start, end - start);
    validator.reset();
    while (line.hasRemaining()) {
      if (validator.decode(line, discard.clear(), true).isError()) {
        throw notText();
      }
    }
  }

  /** Returns whether {@link #fill} would have to wait. */
  public boolean wouldWait() throws IOException {
    return !ended && in.available() == 0;
  }

  /** Reads more input. Returns false if it had all been read. */
  public boolean fill() throws IOException {
    if (ended) {
      return false;
    }
    if (next > 0) {
      System.arraycopy(buffer, next, buffer, 0, filled - next);
      filled -= next;
      next = 0;
    }
    if (filled > MAX_LINE_BYTES + BOM.length + 1) {
      number++;
      throw tooLong();
    }
    try {
      int count = in.read(buffer, filled, READ_BYTES);
      ended = count < 0;
      filled += Math.max(0, count);
    } catch (CharacterCodingException e) {
      number++;
      throw notText();
    }
    buffer[filled] = '\n';
    return true;
  }

  private BadRecordException notText() {
    return new BadRecordException(
        number, "it is not valid " + charset + "; name its encoding with --encoding");
  }

  private BadRecordException tooLong() {
    return new BadRecordException(
        number, "the line is longer than the limit of " + MAX_LINE_BYTES + " bytes");
  }
}
