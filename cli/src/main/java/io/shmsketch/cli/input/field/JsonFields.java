package io.shmsketch.cli.input.field;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.cli.text.Bytes;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values that JSON pointers (RFC 6901) name in a line of JSON. A string gives its bytes,
 * and a number its shortest plain decimal, so equal values are equal however they are written. The
 * rest of the line must be well formed, but is not decoded.
 */
final class JsonFields extends RewrittenFields {
  private static final int MAX_DEPTH = 200;
  private static final int MAX_DIGITS = 1000;

  private final List<String> pointers;
  private final JsonStep root = new JsonStep("");
  private final JsonScanner scanner = new JsonScanner();
  private final JsonName[] names = new JsonName[64];
  private int members;
  private int found;
  private boolean needsRewriting;

  JsonFields(List<String> pointers) {
    super(pointers.size());
    this.pointers = pointers;
    for (int i = 0; i < names.length; i++) {
      names[i] = new JsonName();
    }
    for (int slot = 0; slot < slots(); slot++) {
      JsonStep step = root;
      String[] path = pointers.get(slot).split("/", -1);
      for (int depth = 1; depth < path.length; depth++) {
        step = step.extend(path[depth].replace("~1", "/").replace("~0", "~"));
      }
      step.slots = Arrays.copyOf(step.slots, step.slots.length + 1);
      step.slots[step.slots.length - 1] = slot;
    }
  }

  @Override
  public void split(byte[] record, int from, int to) {
    bytes = record;
    members = 0;
    found = 0;
    needsRewriting = false;
    for (int slot = 0; slot < starts.length; slot++) {
      starts[slot] = -1;
    }
    scanner.startLine(record, from, to);
    int start = scanner.skipSpace(from);
    // The usual line goes straight to its members, so that the compiler sees no recursion for it.
    boolean usual = record[start] == '{' && root.slots.length == 0;
    int rest = scanner.skipSpace(usual ? object(start, root, 1) : value(record, start, root, 0));
    if (rest < to) {
      throw record[rest] == '{' || record[rest] == '['
          ? new IllegalArgumentException("it holds more than one JSON value")
          : scanner.unexpected(rest, "the end of the line");
    }
    for (int slot = 0; found < starts.length; slot++) {
      if (starts[slot] < 0) {
        throw new IllegalArgumentException("it has no " + pointers.get(slot));
      }
    }
    if (needsRewriting) {
      rewriteAll(record);
    }
  }

  /** Scans the value that starts at an index, and returns its end. */
  private int value(byte[] line, int at, @Nullable JsonStep step, int depth) {
    byte first = line[at];
    int end =
        first == '"'
            ? scanner.skipString(line, at)
            : first == '{' || first == '[' ? nested(at, step, depth) : scanner.skipBare(line, at);
    if (step != null && step.slots.length > 0) {
      take(step.slots, at, end);
    }
    return end;
  }

  private int nested(int open, @Nullable JsonStep step, int depth) {
    if (depth == MAX_DEPTH) {
      throw new IllegalArgumentException("its JSON is nested past a depth of " + MAX_DEPTH);
    }
    return bytes[open] == '{' ? object(open, step, depth + 1) : array(open, step, depth + 1);
  }

  private int object(int open, @Nullable JsonStep step, int depth) {
    byte[] line = bytes;
    int at = scanner.skipSpace(open + 1);
    if (line[at] == '}') {
      return at + 1;
    }
    while (true) {
      JsonName name = names[members++ & (names.length - 1)];
      if (!name.isAt(line, at, step)) {
        scanName(name, at, step);
      }
      at = scanner.skipSpace(value(line, scanner.skipSpace(at + name.length), name.step, depth));
      if (line[at] != ',') {
        return close(at, '}');
      }
      at = scanner.skipSpace(at + 1);
    }
  }

  private void scanName(JsonName name, int at, @Nullable JsonStep parent) {
    if (bytes[at] != '"') {
      throw scanner.unexpected(at, "a member's name");
    }
    int end = scanner.skipString(bytes, at);
    JsonStep step = parent == null ? null : member(parent, bytes, at + 1, end - 1);
    int colon = scanner.skipSpace(end);
    if (bytes[colon] != ':') {
      throw scanner.unexpected(colon, "':'");
    }
    name.set(bytes, at, colon + 1 - at, parent, step);
  }

  private @Nullable JsonStep member(JsonStep step, byte[] line, int from, int to) {
    if (!scanner.hasEscapeSince(from)) {
      return step.member(line, from, to - from);
    }
    byte[] name = unescape(line, from, to);
    return name == null ? null : step.member(name, 0, name.length);
  }

  private int array(int open, @Nullable JsonStep step, int depth) {
    int at = scanner.skipSpace(open + 1);
    if (bytes[at] == ']') {
      return at + 1;
    }
    for (int index = 0; ; index++) {
      at = scanner.skipSpace(value(bytes, at, step == null ? null : step.element(index), depth));
      if (bytes[at] != ',') {
        return close(at, ']');
      }
      at = scanner.skipSpace(at + 1);
    }
  }

  private int close(int at, char bracket) {
    if (bytes[at] != bracket) {
      throw scanner.unexpected(at, "',' or '" + bracket + "'");
    }
    return at + 1;
  }

  /** Puts a value into the slots of the pointers that name it. A string loses its quotes. */
  private void take(int[] slots, int from, int to) {
    if (starts[slots[0]] >= 0) {
      throw new IllegalArgumentException("it has " + pointers.get(slots[0]) + " twice");
    }
    int quotes = bytes[from] == '"' ? 1 : 0;
    if (quotes > 0) {
      needsRewriting |= scanner.hasEscapeSince(from);
    } else if (Bytes.isDigit(bytes[to - 1])) {
      needsRewriting |= !isShortestDecimal(bytes, from, to);
    } else if (bytes[from] != 't' && bytes[from] != 'f') {
      throw unusable(slots[0], from, to);
    }
    for (int slot : slots) {
      starts[slot] = from + quotes;
      ends[slot] = to - quotes;
    }
    found += slots.length;
  }

  private IllegalArgumentException unusable(int slot, int from, int to) {
    String value =
        bytes[from] == '{'
            ? "an object"
            : bytes[from] == '[' ? "an array" : Bytes.text(bytes, from, to);
    return new IllegalArgumentException(
        pointers.get(slot) + " is " + value + ", not a string, a number or a boolean");
  }

  private static boolean isShortestDecimal(byte[] number, int from, int to) {
    boolean fraction = false;
    for (int at = from; at < to; at++) {
      if (number[at] > '9') { // an exponent
        return false;
      }
      fraction |= number[at] == '.';
    }
    boolean minusZero = number[from] == '-' && to - from == 2;
    return to - from <= MAX_DIGITS && !(number[to - 1] == '0' && (fraction || minusZero));
  }

  @Override
  void rewrite(int slot, byte[] record, int from, int to) {
    if (from > 0 && record[from - 1] == '"') {
      byte[] text = unescape(record, from, to);
      if (text == null) {
        throw new IllegalArgumentException(pointers.get(slot) + " has half of a surrogate pair");
      }
      append(text, 0, text.length);
    } else if (Bytes.isDigit(record[to - 1]) && !isShortestDecimal(record, from, to)) {
      byte[] digits = shortestDecimal(slot, Bytes.text(record, from, to)).getBytes(UTF_8);
      append(digits, 0, digits.length);
    } else {
      append(record, from, to);
    }
  }

  private String shortestDecimal(int slot, String written) {
    if (written.length() > MAX_DIGITS) {
      throw new IllegalArgumentException(
          pointers.get(slot) + " is past the limit of " + MAX_DIGITS + " digits");
    }
    try {
      BigDecimal number = new BigDecimal(written).stripTrailingZeros();
      boolean huge = Math.abs((long) number.scale()) > MAX_DIGITS;
      return huge ? number.toString() : number.toPlainString();
    } catch (NumberFormatException | ArithmeticException e) {
      throw new IllegalArgumentException(pointers.get(slot) + " has too large an exponent", e);
    }
  }

  /** Decodes the inside of a string that has been scanned. Half a surrogate pair gives null. */
  private static byte @Nullable [] unescape(byte[] text, int from, int to) {
    ByteArrayOutputStream plain = new ByteArrayOutputStream(to - from);
    int at = from;
    for (int escape; (escape = Bytes.indexOf('\\', text, at, to)) < to; ) {
      plain.write(text, at, escape - at);
      if (text[escape + 1] != 'u') {
        plain.write("\"\\/\b\f\n\r\t".charAt(JsonScanner.ESCAPE_LETTERS.indexOf(text[escape + 1])));
        at = escape + 2;
        continue;
      }
      StringBuilder run = new StringBuilder();
      for (at = escape; text[at] == '\\' && text[at + 1] == 'u'; at += 6) {
        run.append((char) HexFormat.fromHexDigits(Bytes.text(text, at + 2, at + 6)));
      }
      byte[] encoded = run.toString().getBytes(UTF_8);
      if (!new String(encoded, UTF_8).contentEquals(run)) {
        return null;
      }
      plain.writeBytes(encoded);
    }
    plain.write(text, at, to - at);
    return plain.toByteArray();
  }
}
