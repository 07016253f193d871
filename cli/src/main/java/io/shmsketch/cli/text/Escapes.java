package io.shmsketch.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;
import java.util.function.IntFunction;

/**
 * Spells any bytes as one column of printable text, and reads that spelling back.
 *
 * <p>A key or a file name may hold anything, and often comes from a stranger. Printed as it is, a
 * tab or a line break would shift the columns of a report, and an escape sequence would drive the
 * terminal. So a backslash starts an escape: {@code \\}, {@code \t}, {@code \n}, {@code \r}, {@code
 * \xHH} for any other byte, and {@code \z} for no byte at all. The last one spells the empty key,
 * which would otherwise read back as a blank line and be skipped.
 */
public final class Escapes {
  private static final String ESCAPED = "\\\t\n\r";
  private static final String LETTERS = "\\tnr";
  private static final HexFormat HEX_ESCAPES = HexFormat.of().withPrefix("\\x");

  private Escapes() {}

  /** Returns true for ordinary ASCII keys, which can be printed without calling {@link #escape}. */
  public static boolean isPlainAscii(byte[] bytes, int offset, int length) {
    for (int at = offset; at < offset + length; at++) {
      if (bytes[at] < ' ' || bytes[at] > '~' || bytes[at] == '\\') {
        return false;
      }
    }
    return length > 0 && bytes[offset] != ' ';
  }

  /** Returns the spelling of some bytes. Different bytes never have the same one. */
  public static String escape(byte[] bytes, int offset, int length) {
    if (isPlainAscii(bytes, offset, length)) {
      return new String(bytes, offset, length, UTF_8);
    }
    ByteBuffer rest = ByteBuffer.wrap(bytes, offset, length);
    CharBuffer chars = CharBuffer.allocate(length);
    CharsetDecoder decoder = UTF_8.newDecoder();
    StringBuilder text = new StringBuilder();
    while (rest.hasRemaining()) {
      CoderResult result = decoder.decode(rest, chars.clear(), true);
      text.append(printable(chars.flip().toString().replace("\\", "\\\\")));
      if (result.isError()) {
        text.append(HEX_ESCAPES.formatHex(new byte[] {rest.get()}));
      }
    }
    if (text.chars().allMatch(c -> c == ' ')) { // input skips a line like this as blank
      return length == 0 ? "\\z" : "\\x20" + text.substring(1);
    }
    return text.toString();
  }

  /** Returns the spelling of a text's UTF-8 bytes. */
  public static String escape(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return escape(bytes, 0, bytes.length);
  }

  /** Makes a message safe to print. Nobody reads it back, so its backslashes stay single. */
  public static String printable(String message) {
    return replaceUnprintable(
        message,
        c -> {
          int known = ESCAPED.indexOf(c);
          return known >= 0
              ? "\\" + LETTERS.charAt(known)
              : HEX_ESCAPES.formatHex(Character.toString(c).getBytes(UTF_8));
        });
  }

  /** Makes one line of JSON safe to print. JSON itself allows some control characters. */
  public static String printableJson(String json) {
    return replaceUnprintable(json, c -> "\\u" + HexFormat.of().toHexDigits((char) c));
  }

  /**
   * Returns the bytes that a spelling stands for.
   *
   * @throws IllegalArgumentException if a backslash starts no escape
   */
  public static byte[] unescape(byte[] text, int offset, int length) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(length);
    ByteBuffer rest = ByteBuffer.wrap(text, offset, length);
    while (rest.hasRemaining()) {
      byte next = rest.get();
      if (next != '\\') {
        bytes.write(next);
        continue;
      }
      int letter = rest.hasRemaining() ? rest.get() : -1;
      if (LETTERS.indexOf(letter) >= 0) {
        bytes.write(ESCAPED.charAt(LETTERS.indexOf(letter)));
      } else if (letter == 'x') {
        bytes.write(16 * hexDigit(rest) + hexDigit(rest));
      } else if (letter != 'z') {
        throw badEscape();
      }
    }
    return bytes.toByteArray();
  }

  private static int hexDigit(ByteBuffer rest) {
    int digit = rest.hasRemaining() ? rest.get() : -1;
    if (!HexFormat.isHexDigit(digit)) {
      throw badEscape();
    }
    return HexFormat.fromHexDigit(digit);
  }

  private static IllegalArgumentException badEscape() {
    return new IllegalArgumentException(
        "with --escaped, a backslash must start one of \\\\, \\t, \\n, \\r, \\xHH and \\z");
  }

  private static String replaceUnprintable(String text, IntFunction<String> replacement) {
    StringBuilder result = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (isUnprintable(c)) {
        result.append(replacement.apply(c));
      } else {
        result.append(c);
      }
    }
    return result.toString();
  }

  private static boolean isUnprintable(char c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202E) // line separators, and overrides of the text's direction
        || (c >= 0x2066 && c <= 0x2069) // more of those overrides
        || c == 0xFEFF; // a byte-order mark, which input drops
  }
}
