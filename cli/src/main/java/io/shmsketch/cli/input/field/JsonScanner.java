package io.shmsketch.cli.input.field;

import static io.shmsketch.cli.text.Bytes.ONES;

import io.shmsketch.cli.text.Bytes;
import java.util.HexFormat;

/**
 * Checks the tokens of one line of JSON (RFC 8259) and finds their ends, in place. A general parser
 * decodes every member's name and is set up anew for each line, which takes several times as long.
 *
 * <p>Each method takes the index at which a token starts, and returns the index after it. No token
 * can hold the line end that follows the line, so the loops need no other bound.
 */
final class JsonScanner {
  /** The characters that may follow a backslash, apart from {@code u}. */
  static final String ESCAPE_LETTERS = "\"\\/bfnrt";

  /** Python and others write the last three where JSON has no number for a value. */
  private static final String[] WORDS = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};

  private byte[] line = {};
  private int start;
  private int end;

  /** Where the latest escape ended. It is in a string if it is past that string's start. */
  private int lastEscape;

  void startLine(byte[] bytes, int from, int to) {
    line = bytes;
    start = from;
    end = to;
    lastEscape = -1;
  }

  /** Returns whether the string just scanned, which starts at an index, has an escape. */
  boolean hasEscapeSince(int index) {
    return lastEscape > index;
  }

  int skipSpace(int at) {
    return line[at] > ' ' ? at : skipMoreSpace(at);
  }

  private int skipMoreSpace(int from) {
    int at = from;
    while (at < end && (line[at] == ' ' || line[at] == '\t' || line[at] == '\r')) {
      at++;
    }
    return at;
  }

  /** Scans a string, from its opening quote, eight bytes at a time. */
  int skipString(byte[] bytes, int quote) {
    int at = quote + 1;
    while (true) {
      long word = Bytes.word(bytes, at);
      // Flipping one bit puts the quote next to the control characters, so one subtraction finds
      // them all, and another finds the backslash. A borrow can mark only later bytes.
      long stops =
          (((word ^ (2 * ONES)) - (0x21 * ONES)) | ((word ^ ('\\' * ONES)) - ONES))
              & ~word
              & Bytes.TOP_BITS;
      if (stops == 0) {
        at += Long.BYTES;
      } else {
        at += Bytes.first(stops);
        if (bytes[at] == '"') {
          return at + 1;
        }
        at = skipEscape(at);
      }
    }
  }

  private int skipEscape(int at) {
    if (line[at] != '\\') {
      throw unexpected(at, "an escape in place of a control character");
    }
    lastEscape = at + 2;
    if (line[at + 1] == 'u') {
      for (; lastEscape < at + 6; lastEscape++) {
        if (!HexFormat.isHexDigit(line[lastEscape])) {
          throw unexpected(lastEscape, "a hexadecimal digit");
        }
      }
    } else if (ESCAPE_LETTERS.indexOf(line[at + 1]) < 0) {
      throw unexpected(at + 1, "an escape");
    }
    return lastEscape;
  }

  /** Scans a number, or a word such as {@code true}. */
  int skipBare(byte[] bytes, int from) {
    int at = bytes[from] == '-' ? from + 1 : from;
    if (!Bytes.isDigit(bytes[at])) {
      return skipWord(from);
    }
    at = bytes[at] == '0' ? at + 1 : skipDigits(bytes, at);
    if (bytes[at] == '.') {
      at = skipDigits(bytes, at + 1);
    }
    if ((bytes[at] | 0x20) == 'e') {
      at = skipDigits(bytes, bytes[at + 1] == '+' || bytes[at + 1] == '-' ? at + 2 : at + 1);
    }
    return at;
  }

  private int skipDigits(byte[] bytes, int from) {
    for (int at = from; ; at += Long.BYTES) {
      long digits = Bytes.word(bytes, at) ^ ('0' * ONES);
      long others = ((digits + (0x76 * ONES)) | digits) & Bytes.TOP_BITS; // the bytes over 9
      if (others != 0) {
        at += Bytes.first(others);
        if (at == from) {
          throw unexpected(at, "a digit");
        }
        return at;
      }
    }
  }

  private int skipWord(int at) {
    for (String word : WORDS) {
      int length = 0;
      while (length < word.length() && line[at + length] == word.charAt(length)) {
        length++;
      }
      if (length == word.length()) {
        return at + length;
      }
    }
    throw unexpected(at, "a value");
  }

  IllegalArgumentException unexpected(int at, String expected) {
    return new IllegalArgumentException(
        at >= end
            ? "its JSON is not complete; JSON Lines has one whole value on each line"
            : "it is not valid JSON: expected %s at byte %s".formatted(expected, at - start + 1));
  }
}
