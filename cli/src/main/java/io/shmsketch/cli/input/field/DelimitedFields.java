package io.shmsketch.cli.input.field;

import io.shmsketch.cli.text.Bytes;
import io.shmsketch.cli.text.Escapes;

/** Reads fields as {@code cut} does: every delimiter ends one, and nothing is quoted. */
class DelimitedFields extends Fields {
  final byte delimiter;
  private final int[] columns;
  private final int needed;

  /** Where each field starts. A field ends one byte before the next one starts. */
  final int[] cuts;

  /**
   * Takes the column of each slot, counted from 0, and the least number of fields to look for in a
   * record.
   */
  DelimitedFields(byte delimiter, int[] columns, int width) {
    super(columns.length);
    this.delimiter = delimiter;
    this.columns = columns;
    int last = 0;
    for (int column : columns) {
      last = Math.max(last, column);
    }
    this.needed = last + 1;
    this.cuts = new int[Math.max(needed, width) + 1];
  }

  @Override
  public void split(byte[] record, int from, int to) {
    choose(record, cut(record, from, to));
  }

  /** Fills {@link #cuts} until it is full or the record ends, and returns the number of fields. */
  final int cut(byte[] record, int from, int to) {
    int[] cuts = this.cuts;
    int count = 0;
    cuts[0] = from;
    for (int at = from; at < to; at += Long.BYTES) {
      long found = Bytes.matches(Bytes.word(record, at), delimiter);
      for (; found != 0 && at + Bytes.first(found) < to; found &= found - 1) {
        cuts[++count] = at + Bytes.first(found) + 1;
        if (count == cuts.length - 1) {
          return count;
        }
      }
    }
    cuts[++count] = to + 1;
    return count;
  }

  /** Fills the slots from the first {@code count} fields of {@link #cuts}. */
  final void choose(byte[] values, int count) {
    if (count < needed) {
      throw tooFew(count);
    }
    bytes = values;
    for (int slot = 0; slot < columns.length; slot++) {
      starts[slot] = cuts[columns[slot]];
      ends[slot] = cuts[columns[slot] + 1] - 1;
    }
  }

  private IllegalArgumentException tooFew(int count) {
    String shown = Escapes.printable(Character.toString(delimiter));
    return new IllegalArgumentException(
        "it has no field "
            + needed
            + (count == 1
                ? ", because it has no '" + shown + "'; --delimiter names another"
                : ", only " + count));
  }
}
