package io.shmsketch.server.internal.resp;

import java.util.HexFormat;

/**
 * A command as a person types it: words between spaces, with quotes around any that hold a space.
 * Each word is unquoted where it lies, which can only shorten it.
 */
final class TypedLine {
  private final byte[] line;
  private final int start;
  private final int end;
  private int read;
  private int written;

  TypedLine(byte[] line, int start, int end) {
    this.line = line;
    this.start = start;
    this.end = end;
    this.read = start;
  }

  void splitInto(Cuts cuts) {
    while (read < end) {
      if (atSpace()) {
        read++;
      } else {
        int word = read;
        readWord();
        cuts.addWord(word - start, written - word);
      }
    }
  }

  private void readWord() {
    written = read;
    while (read < end && !atSpace()) {
      byte c = line[read++];
      if (c == '"' || c == '\'') {
        readQuoted(c);
      } else {
        line[written++] = c;
      }
    }
  }

  private void readQuoted(byte quote) {
    while (read < end && line[read] != quote) {
      byte c = line[read++];
      boolean escapes = c == '\\' && read < end && (quote == '"' || line[read] == quote);
      line[written++] = escapes ? readEscaped() : c;
    }
    if (read++ == end || (read < end && !atSpace())) {
      throw RequestParser.broken("unbalanced quotes in request");
    }
  }

  private byte readEscaped() {
    byte c = line[read++];
    if (c == 'x'
        && end - read >= 2
        && HexFormat.isHexDigit(line[read])
        && HexFormat.isHexDigit(line[read + 1])) {
      int high = HexFormat.fromHexDigit(line[read++]);
      return (byte) ((high << 4) | HexFormat.fromHexDigit(line[read++]));
    }
    int named = "nrtba".indexOf(c);
    return named < 0 ? c : (byte) "\n\r\t\b\007".charAt(named);
  }

  private boolean atSpace() {
    return line[read] == ' ' || line[read] == '\t' || line[read] == '\r';
  }
}
