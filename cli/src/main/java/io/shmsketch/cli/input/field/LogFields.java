package io.shmsketch.cli.input.field;

import io.shmsketch.cli.text.Bytes;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/**
 * Reads the access logs of nginx and Apache, in the common or the combined format:
 *
 * <pre>IP IDENT USER [TIME] "METHOD PATH?QUERY PROTOCOL" STATUS BYTES "REFERRER" "AGENT" EXTRA...
 * </pre>
 *
 * <p>The servers escape quotes in whatever a client sends, so an unescaped quote is always theirs.
 */
final class LogFields extends RewrittenFields {
  /** The fields, in their order. The extra ones follow, and have only numbers. */
  static final List<String> NAMES =
      List.of(
          "ip", "user", "time", "method", "path", "query", "status", "bytes", "referrer", "agent");

  private static final int IP = 0;
  private static final int USER = 1;
  private static final int TIME = 2;
  private static final int METHOD = 3;
  private static final int PATH = 4;
  private static final int QUERY = 5;
  private static final int STATUS = 6;
  private static final int SIZE = 7;
  private static final int REFERRER = 8;
  private static final int AGENT = 9;

  /** The start of a field that the line lacks. Its value is a dash, as the servers write it. */
  private static final int ABSENT = -1;

  private static final String ESCAPE_LETTERS = "\"\\bnrtv";
  private static final String ESCAPED = "\"\\\b\n\r\t\u000b";

  private final int[] columns;
  private final int[] fieldStarts;
  private final int[] fieldEnds;
  private int end;

  /** Takes the field of each slot, counted from 0. */
  LogFields(int[] columns) {
    super(columns.length);
    this.columns = columns;
    int count = NAMES.size();
    for (int column : columns) {
      count = Math.max(count, column + 1);
    }
    this.fieldStarts = new int[count];
    this.fieldEnds = new int[count];
  }

  /** Returns the field, counted from 0, that a name or a number from 1 stands for. */
  static int columnOf(String field) {
    int number = FieldChoice.number(field);
    int column = number > 0 ? number - 1 : NAMES.indexOf(field.toLowerCase(Locale.ROOT));
    if (column < 0) {
      throw new IllegalArgumentException(
          "a log has no field '%s'; it has %s, and extra fields from number %s on"
              .formatted(field, String.join(", ", NAMES), NAMES.size() + 1));
    }
    return column;
  }

  @Override
  public void split(byte[] record, int from, int to) {
    bytes = record;
    end = to;
    int at = quoted(PATH, client(from));
    splitRequest(fieldStarts[PATH], fieldEnds[PATH]);
    at = word(SIZE, word(STATUS, at));
    require(
        isNumberOrDash(STATUS) && isNumberOrDash(SIZE), "a status and a size after the request");
    for (int field = REFERRER; field <= AGENT; field++) {
      fieldStarts[field] = ABSENT;
      at = at < to && record[at] == '"' ? quoted(field, at) : at;
    }
    for (int field = NAMES.size(); field < fieldStarts.length; field++) {
      if (at >= to) {
        throw new IllegalArgumentException(
            "it has no field " + fieldStarts.length + ", only " + field);
      }
      at = record[at] == '"' ? quoted(field, at) : word(field, at);
    }
    choose(record);
  }

  /** Reads what comes before the request, and returns where that starts. */
  private int client(int from) {
    int request = from;
    do { // Apache writes an empty user name as two quotes.
      request = Bytes.indexOf('"', bytes, request + 1, end);
    } while (request < end
        && (request - from < 2 || bytes[request - 2] != ']' || bytes[request - 1] != ' '));
    int bracket = request < end ? Bytes.lastIndexOf('[', bytes, from, request) : -1;
    require(bracket > from, "a [time] and then a quoted request");
    int ident = word(IP, from);
    int user = word(USER, ident);
    // A user's name may have spaces. But after anything other than a dash, they show that the line
    // starts with more fields, such as a virtual host, which would be taken for the address.
    require(
        user < bracket && (isDash(USER) || Bytes.indexOf(' ', bytes, user, bracket) == bracket - 1),
        "an address, an identity and a user before the time");
    set(USER, user, bracket - 1);
    set(TIME, bracket + 1, request - 2);
    return request;
  }

  /** A request may be a dash or any rubbish, which has no method and no path. */
  private void splitRequest(int from, int to) {
    int space = from;
    while (space < to && (bytes[space] > '@' ? bytes[space] != '\\' : bytes[space] == '-')) {
      space++;
    }
    if (space == from || space == to || bytes[space] != ' ') {
      fieldStarts[METHOD] = ABSENT;
      fieldStarts[PATH] = ABSENT;
      set(QUERY, to, to);
      return;
    }
    int last = Bytes.lastIndexOf(' ', bytes, space + 1, to);
    boolean hasProtocol =
        last >= 0 && to - last > 5 && bytes[last + 1] == 'H' && bytes[last + 5] == '/';
    int targetEnd = hasProtocol ? last : to;
    int mark = Bytes.indexOf('?', bytes, space + 1, targetEnd);
    set(METHOD, from, space);
    set(PATH, space + 1, mark);
    set(QUERY, Math.min(mark + 1, targetEnd), targetEnd);
  }

  /** Reads a field that ends at a space, and returns where the next starts. */
  private int word(int field, int from) {
    int to = Bytes.indexOf(' ', bytes, from, end);
    set(field, from, to);
    return skipSpaces(to);
  }

  /** Reads a field from its opening quote, and returns where the next starts. */
  private int quoted(int field, int open) {
    int close = open;
    int backslashes;
    do {
      close = Bytes.indexOf('"', bytes, close + 1, end);
      backslashes = 0;
      while (bytes[close - 1 - backslashes] == '\\') {
        backslashes++;
      }
    } while (close < end && backslashes % 2 == 1);
    require(close < end && (close + 1 == end || bytes[close + 1] <= ' '), "a closing quote");
    set(field, open + 1, close);
    return skipSpaces(close + 1);
  }

  private int skipSpaces(int from) {
    int at = from;
    while (at < end && (bytes[at] == ' ' || bytes[at] == '\t')) {
      at++;
    }
    return at;
  }

  private void set(int field, int from, int to) {
    fieldStarts[field] = from;
    fieldEnds[field] = to;
  }

  private boolean isDash(int field) {
    return fieldEnds[field] - fieldStarts[field] == 1 && bytes[fieldStarts[field]] == '-';
  }

  private boolean isNumberOrDash(int field) {
    int at = fieldStarts[field];
    while (at < fieldEnds[field] && Bytes.isDigit(bytes[at])) {
      at++;
    }
    return (at == fieldEnds[field] && at > fieldStarts[field]) || isDash(field);
  }

  private static void require(boolean found, String expected) {
    if (!found) {
      throw new IllegalArgumentException(
          "it is not a line of a common or combined log: expected " + expected);
    }
  }

  private void choose(byte[] record) {
    boolean plain = true;
    for (int slot = 0; slot < columns.length; slot++) {
      int from = fieldStarts[columns[slot]];
      int to = fieldEnds[columns[slot]];
      starts[slot] = from;
      ends[slot] = to;
      plain &= from != ABSENT && Bytes.indexOf('\\', record, from, to) == to && !isNoBytes(slot);
    }
    if (!plain) {
      rewriteAll(record);
    }
  }

  /** Apache writes a dash where nginx writes 0. */
  private boolean isNoBytes(int slot) {
    return columns[slot] == SIZE && isDash(SIZE);
  }

  /** Undoes the escapes, since Apache writes {@code \"} where nginx writes {@code \x22}. */
  @Override
  void rewrite(int slot, byte[] record, int from, int to) {
    if (from == ABSENT || isNoBytes(slot)) {
      append(from == ABSENT ? '-' : '0');
      return;
    }
    for (int at = from; at < to; at++) {
      byte letter = record[at] == '\\' && at + 1 < to ? record[at + 1] : 0;
      if (ESCAPE_LETTERS.indexOf(letter) >= 0) {
        append(ESCAPED.charAt(ESCAPE_LETTERS.indexOf(letter)));
        at++;
      } else if (letter == 'x'
          && at + 3 < to
          && HexFormat.isHexDigit(record[at + 2])
          && HexFormat.isHexDigit(record[at + 3])) {
        append(
            16 * HexFormat.fromHexDigit(record[at + 2]) + HexFormat.fromHexDigit(record[at + 3]));
        at += 3;
      } else {
        append(record[at]);
      }
    }
  }
}
