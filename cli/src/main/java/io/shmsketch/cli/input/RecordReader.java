package io.shmsketch.cli.input;

import io.shmsketch.Sketch;
import io.shmsketch.cli.input.field.CsvRows;
import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.input.field.FieldChoice.Syntax;
import io.shmsketch.cli.input.source.Decoding;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.text.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one input into blocks of {@link Records}, in bounded memory. A record is a line, or in CSV
 * as many lines as its quotes span. Byte-order marks and blank records are dropped.
 *
 * <p>A block ends when it is full, and whenever the input pauses, so that a slow pipe gets its
 * answers at once. Only one thread at a time can cut, so this class does as little as it can.
 */
public final class RecordReader {
  public static final int MAX_RECORD_BYTES = Sketch.MAX_KEY_BYTES;

  private static final int READ_BYTES = 1 << 16;
  private static final int BLOCK_BYTES = 1 << 19;
  private static final int BOM = 0xBFBBEF;
  private static final int BOM_BYTES = 3;

  /** Scans take a word at a time, and end at a newline that is put after the data. */
  private static final int PADDING = 3 * Long.BYTES;

  private static final String RETURNS_ONLY =
      "its lines end in a carriage return alone; convert it with tr '\\r' '\\n'";

  private static final String HEADER_OR_VALUE =
      "it repeats the header; --skip-bad drops such a line, and one that is a value must be quoted differently from the header";

  /** How the input is written. With {@code keepsBlanks}, a blank line is a bad record. */
  record Rules(FieldChoice choice, @Nullable Charset encoding, boolean keepsBlanks) {}

  interface Opener {
    InputStream open() throws IOException;
  }

  private final String name;
  private final Opener opener;
  private final Rules rules;
  private final @Nullable CsvRows csv;
  private @Nullable InputStream in;

  // The bytes from next to filled are read and not yet cut. They lie in the last block's array.
  private byte[] buffer = {};
  private int next;
  private int filled;
  private long line = 1;
  private boolean ended;
  private boolean failed;
  private boolean inSkippedLine;

  // What endOfQuotes found.
  private int lineBreaks;
  private boolean unclosed;

  RecordReader(String name, Opener opener, Rules rules) {
    this.name = name;
    this.opener = opener;
    this.rules = rules;
    this.csv = rules.choice.syntax() == Syntax.CSV ? new CsvRows(rules.choice) : null;
  }

  /** Fills a block, or returns false if the input is at its end. */
  boolean read(Records block) {
    if (failed || (ended && next == filled)) {
      return false;
    }
    block.size = 0;
    block.ascii = true;
    block.input = name;
    block.keepsLineEnds = rules.choice.syntax() != Syntax.LINE;
    block.headerLine = null;
    block.problem = null;
    try {
      if (in == null) {
        in = Decoding.open(opener.open(), rules.encoding);
      }
      moveRestTo(block);
      for (cut(block); wantsMore(block, in); cut(block)) {
        if (block.size == 0 && next > 0) {
          moveRestTo(block);
        }
        fill(block, in);
      }
      if (csv != null && ended && next == filled) {
        csv.requireHeader();
      }
    } catch (IOException e) {
      refuse(block, Failure.describe(e), false);
    } catch (IllegalArgumentException notUnderstood) {
      refuse(block, Failure.describe(notUnderstood), false);
      if (block.headerLine != null && csv != null && csv.doubtsHeader()) {
        block.headerLine = null; // What was taken for the header and its rows may be titles.
        block.size = 0;
      }
    }
    block.header = csv == null ? null : csv.header();
    return true;
  }

  private void moveRestTo(Records block) {
    filled -= next;
    if (block.bytes.length < filled + PADDING) {
      block.bytes = new byte[filled + READ_BYTES + PADDING];
    }
    System.arraycopy(buffer, next, block.bytes, 0, filled);
    buffer = block.bytes;
    buffer[filled] = '\n';
    next = 0;
    block.firstLine = line;
  }

  private boolean wantsMore(Records block, InputStream source) throws IOException {
    if (ended || block.problem != null || block.size == block.starts.length) {
      return false;
    }
    boolean empty = block.size == 0 && block.headerLine == null;
    return empty || (filled < BLOCK_BYTES && source.available() > 0);
  }

  private void fill(Records block, InputStream source) throws IOException {
    if (buffer.length < filled + READ_BYTES + PADDING) {
      buffer = Arrays.copyOf(buffer, 2 * filled + READ_BYTES + PADDING);
      block.bytes = buffer;
    }
    int count = source.read(buffer, filled, READ_BYTES);
    ended = count < 0;
    filled += Math.max(0, count);
    buffer[filled] = '\n';
  }

  /** Adds the records that have been read whole. */
  private void cut(Records block) {
    if (inSkippedLine) {
      int newline = Bytes.indexOf('\n', buffer, next, filled);
      inSkippedLine = newline == filled;
      next = Math.min(filled, newline + 1);
    }
    do {
      if (csv == null) {
        cutOrdinaryLines(block);
      }
    } while (next < filled && block.size < block.starts.length && cutAnyRecord(block));
  }

  /** Does what {@link #cutAnyRecord} does, up to the first line that needs any thought. */
  private void cutOrdinaryLines(Records block) {
    byte[] bytes = buffer;
    int start = next;
    int size = block.size;
    int lineOffset = (int) (line - block.firstLine) - size;
    long seen = 0;
    while (size < block.starts.length && start < filled) {
      int at = start;
      long first = Bytes.word(bytes, at);
      long newlines;
      for (long word = first; ; word = Bytes.word(bytes, at += Long.BYTES)) {
        newlines = Bytes.matches(word, '\n');
        if (newlines != 0) {
          seen |= word & (newlines - 1);
          break;
        }
        seen |= word;
      }
      int newline = at + Bytes.first(newlines);
      if ((first & 0xFF) <= ' '
          || (first & 0xFFFFFF) == BOM
          || newline == filled
          || newline - start > MAX_RECORD_BYTES) {
        break;
      }
      block.starts[size] = start;
      block.ends[size] = bytes[newline - 1] == '\r' ? newline - 1 : newline;
      block.lineOffsets[size] = lineOffset + size;
      size++;
      start = newline + 1;
    }
    block.ascii &= (seen & Bytes.TOP_BITS) == 0;
    line += size - block.size;
    block.size = size;
    next = start;
  }

  /** Cuts off one record. Returns false if it is bad, or has not been read whole. */
  private boolean cutAnyRecord(Records block) {
    int start = next + ((Bytes.word(buffer, next) & 0xFFFFFF) == BOM ? BOM_BYTES : 0);
    int newline = Bytes.indexOf('\n', buffer, start, filled);
    lineBreaks = 0;
    unclosed = false;
    if (csv != null
        && !csv.isAboveHeader(line)
        && Bytes.indexOf('"', buffer, start, newline) < newline) {
      newline = endOfQuotes(start, csv.delimiter());
    }
    int end = newline > start && buffer[newline - 1] == '\r' ? newline - 1 : newline;
    boolean whole = newline < filled || ended;
    if (!whole && end - start <= MAX_RECORD_BYTES) {
      return false;
    }
    if (!isGood(block, start, end, newline)) {
      inSkippedLine = !whole;
    } else if (csv != null) {
      takeRow(csv.classify(buffer, start, end, line), block, start, end, newline);
    } else if (Bytes.endOfText(buffer, start, end) > start) {
      take(block, start, end);
    } else if (rules.keepsBlanks) {
      refuse(block, "the line is blank", true);
    }
    line += 1 + lineBreaks;
    next = Math.min(filled, newline + 1);
    return block.problem == null;
  }

  private void take(Records block, int start, int end) {
    block.starts[block.size] = start;
    block.ends[block.size] = end;
    block.lineOffsets[block.size++] = (int) (line - block.firstLine);
    block.ascii = block.ascii && isAscii(start, end);
  }

  private void takeRow(CsvRows.Role role, Records block, int start, int end, int newline) {
    switch (role) {
      case DATA -> take(block, start, end);
      case HEADER -> block.headerLine = Arrays.copyOfRange(buffer, start, newline + 1);
      case DOUBTFUL -> refuse(block, HEADER_OR_VALUE, true);
      case NOTHING -> {}
    }
  }

  private boolean isGood(Records block, int start, int end, int newline) {
    boolean first = csv != null ? csv.header() == null : line == 1 && newline == filled;
    if (first && hasBareReturn(start, end)) {
      refuse(block, RETURNS_ONLY, false);
    } else if (end - start > MAX_RECORD_BYTES) {
      String cause = "it is longer than the limit of " + MAX_RECORD_BYTES + " bytes";
      refuse(block, cause + (lineBreaks > 0 ? "; is a closing quote missing?" : ""), csv == null);
    } else if (unclosed) {
      refuse(block, "a quoted field is never closed", false);
    }
    return block.problem == null;
  }

  private boolean hasBareReturn(int start, int end) {
    int at = Bytes.indexOf('\r', buffer, start, end);
    return at < end && buffer[at + 1] != '\n';
  }

  /** Returns the first newline outside quotes. A quote in the middle of a field opens nothing. */
  private int endOfQuotes(int start, byte delimiter) {
    boolean quoted = false;
    boolean mayOpen = true;
    int at = start;
    for (; at < filled; at++) {
      byte c = buffer[at];
      if (quoted) {
        quoted = c != '"';
        mayOpen = true; // two quotes in a row close the field and open it again
        lineBreaks += c == '\n' ? 1 : 0;
      } else if (c == '\n') {
        break;
      } else {
        quoted = c == '"' && mayOpen;
        mayOpen = c == delimiter;
      }
    }
    unclosed = quoted;
    return at;
  }

  private boolean isAscii(int start, int end) {
    long seen = 0;
    for (int at = start; at < end; at += Long.BYTES) { // seeing a few bytes too many is harmless
      seen |= Bytes.word(buffer, at);
    }
    return (seen & Bytes.TOP_BITS) == 0;
  }

  private void refuse(Records block, String cause, boolean skippable) {
    block.problem = new BadRecord(name, line, cause, skippable);
    failed = !skippable;
  }
}
