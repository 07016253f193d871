package io.shmsketch.cli.input.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * Turns an input into plain bytes in which a line ends with the byte {@code \n}. Any bytes may be
 * keys, so a file that has no such lines would give wrong results and no error. The common kinds
 * are therefore refused by their signatures.
 */
public final class Decoding {
  private static final int SIGNATURE_BYTES = 10;

  private Decoding() {}

  /** Returns the bytes of an input, which are UTF-8 if the user has named an encoding. */
  public static InputStream open(InputStream raw, @Nullable Charset encoding) throws IOException {
    Peeked in = new Peeked(raw);
    if (in.start.startsWith("\u001f\u008b")) {
      in = new Peeked(Gzip.open(in));
    }
    String start = in.start;
    if (start.startsWith("PK\3\4")) {
      throw new IOException("it is a zip archive or a workbook; unpack it, or save it as CSV");
    }
    if (start.startsWith("(\u00b5/\u00fd")
        || start.startsWith("\u00fd7zXZ")
        || (start.startsWith("BZh") && start.startsWith("1AY&SY", 4))) {
      throw new IOException("it is compressed, and not with gzip; pipe it through a decompressor");
    }
    if (encoding == null && isUtf16(start)) {
      throw new IOException("it is UTF-16 or UTF-32; name its encoding with --encoding");
    }
    return encoding == null || encoding.equals(UTF_8) ? in : new Transcoder(in, encoding);
  }

  /** Knows a byte-order mark, or two ASCII characters that each have a zero byte beside them. */
  private static boolean isUtf16(String start) {
    return start.startsWith("\u00ff\u00fe")
        || start.startsWith("\u00fe\u00ff")
        || start.startsWith("\0\0\u00fe\u00ff")
        || (start.length() >= 4
            && (start.charAt(0) == 0) != (start.charAt(1) == 0)
            && (start.charAt(0) == 0) == (start.charAt(2) == 0)
            && (start.charAt(1) == 0) == (start.charAt(3) == 0));
  }

  /**
   * A stream whose first bytes have been looked at. The writer may be waiting for the answer to its
   * first line, so neither the look nor the first read waits for anything after that line.
   */
  private static final class Peeked extends PushbackInputStream {
    final String start;

    Peeked(InputStream source) throws IOException {
      super(source, SIGNATURE_BYTES);
      byte[] bytes = new byte[SIGNATURE_BYTES];
      int length = 0;
      for (int next = 0; length < bytes.length && next != '\n' && (next = source.read()) >= 0; ) {
        bytes[length++] = (byte) next;
      }
      unread(bytes, 0, length);
      start = new String(bytes, 0, length, ISO_8859_1);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int held = buf.length - pos;
      return super.read(target, offset, held > 0 ? Math.min(held, length) : length);
    }
  }
}
