package io.shmsketch.cli.input.field;

import io.shmsketch.cli.text.Bytes;

/**
 * Reads the fields of an RFC 4180 record. One that has no quote is just cut at its delimiters,
 * which is several times faster than the parser.
 */
final class CsvFields extends DelimitedFields {
  private final CsvParser parser;
  private final int width;

  /** Takes the column of each slot, counted from 0, and the number of columns in the header. */
  CsvFields(byte delimiter, int[] columns, int width) {
    super(delimiter, columns, width);
    this.parser = new CsvParser(delimiter);
    this.width = width;
  }

  @Override
  public void split(byte[] record, int from, int to) {
    if (Bytes.indexOf('"', record, from, to) == to) {
      int count = cut(record, from, to);
      if (cuts[count] > to) { // it has no more fields than the header
        choose(record, count);
        return;
      }
    }
    int count = parser.parse(record, from, to);
    // Spreadsheets pad rows with empty fields. Any other extra field has shifted the columns.
    if (count > width && parser.start(count) - parser.start(width) > count - width) {
      throw new IllegalArgumentException(
          "it has %s fields, but the header has %s".formatted(count, width));
    }
    count = Math.min(count, width);
    for (int field = 0; field <= count; field++) {
      cuts[field] = parser.start(field);
    }
    choose(parser.values(), count);
  }
}
