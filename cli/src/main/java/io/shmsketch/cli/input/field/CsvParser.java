package io.shmsketch.cli.input.field;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import java.io.Reader;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Has FastCSV parse one record at a time, from bytes to bytes. FastCSV works on characters, so each
 * byte is lent to it as the character with the same number. That keeps bytes that are not UTF-8.
 */
final class CsvParser {
  /**
   * FastCSV would end a record at a carriage return, but the records have been cut already. So it
   * is shown this character, whose low byte is a carriage return.
   */
  private static final char HIDDEN_RETURN = 0x100 | '\r';

  private final byte delimiter;
  private final Feed feed = new Feed();
  private @Nullable Iterator<Boolean> parser;
  private byte[] values = new byte[256];
  private int[] starts = new int[16];
  private int count;

  CsvParser(byte delimiter) {
    this.delimiter = delimiter;
  }

  /** Parses a record, and returns the number of its fields. */
  int parse(byte[] record, int from, int to) {
    if (values.length <= to - from) {
      values = new byte[2 * (to - from)];
    }
    feed.record = record;
    feed.at = from;
    feed.end = to;
    if (parser == null) {
      parser =
          CsvReader.builder()
              .fieldSeparator((char) delimiter)
              .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
              .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
              .allowUnclosedQuote(false)
              .build(new Collector(), feed)
              .iterator();
    }
    try {
      parser.next();
      return count;
    } catch (CsvParseException e) {
      parser = null; // it has stopped in the middle of a field
      throw new IllegalArgumentException(
          "a quoted field has text after its closing quote; a quote inside one is written twice",
          e);
    }
  }

  /** Returns the values of the fields, with one spare byte after each. */
  byte[] values() {
    return values;
  }

  /**
   * Returns where a field starts. The number of fields gives the start that one more would have.
   */
  int start(int field) {
    return starts[field];
  }

  /** Delivers one record and a line end. */
  private static final class Feed extends Reader {
    byte[] record = {};
    int at;
    int end;

    @Override
    public int read(char[] target, int offset, int length) {
      int filled = offset;
      for (; at < end && filled < offset + length; at++) {
        char c = (char) Byte.toUnsignedInt(record[at]);
        target[filled++] = c == '\r' ? HIDDEN_RETURN : c;
      }
      if (at == end && filled < offset + length) {
        target[filled++] = '\n';
        at++;
      }
      return filled == offset ? -1 : filled - offset;
    }

    @Override
    public void close() {}
  }

  private final class Collector extends CsvCallbackHandler<Boolean> {
    @Override
    protected void beginRecord(long line) {
      count = 0;
    }

    @Override
    protected void addField(char[] chars, int offset, int length, boolean quoted) {
      if (count + 1 == starts.length) {
        starts = Arrays.copyOf(starts, 2 * starts.length);
      }
      int start = starts[count];
      for (int i = 0; i < length; i++) {
        values[start + i] = (byte) chars[offset + i];
      }
      starts[++count] = start + length + 1;
    }

    @Override
    protected Boolean buildRecord() {
      return true;
    }

    @Override
    protected RecordType getRecordType() {
      return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
      return count;
    }

    @Override
    protected void setComment(char[] chars, int offset, int length) {}

    @Override
    protected void setEmpty() {}
  }
}
