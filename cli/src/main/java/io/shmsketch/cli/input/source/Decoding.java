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
  private Decoding() {}

  /** Returns the bytes of an input, which are UTF-8 if the user has named an encoding. */
  public static InputStream open(InputStream raw, @Nullable Charset encoding) throws IOException {
    Peeked in = new Peeked(raw);
    if (Zcat.reads(in.start)) {
      in = new Peeked(new Zcat(in));
    }
    String start = in.start;
    if (hasControlCharacter(start) || start.startsWith("!<arch>\n")) {
      Containers.refuse(start);
    }
    if (encoding == null && isUtf16(start)) {
      throw new IOException("it is UTF-16 or UTF-32; name its encoding with --encoding");
    }
    return encoding == null || encoding.equals(UTF_8) ? in : new Transcoder(in, encoding);
  }

  /** Some signatures are ordinary text, such as cpio's 070701, so they alone prove nothing. */
  private static boolean hasControlCharacter(String start) {
    for (int i = 0; i < start.length(); i++) {
      if (start.charAt(i) < ' ' && "\t\n\r".indexOf(start.charAt(i)) < 0) {
        return true;
      }
    }
    return false;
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
      super(source, Containers.SIGNATURE_BYTES);
      byte[] bytes = new byte[Containers.SIGNATURE_BYTES];
      int length = 0;
      String seen = "";
      while (length < bytes.length && seen.indexOf('\n') < 0 && !Zcat.reads(seen)) {
        int count = source.read(bytes, length, bytes.length - length);
        if (count < 0) {
          break;
        }
        length += count;
        seen = new String(bytes, 0, length, ISO_8859_1);
      }
      unread(bytes, 0, length);
      start = seen;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int held = buf.length - pos;
      return super.read(target, offset, held > 0 ? Math.min(held, length) : length);
    }
  }
}
