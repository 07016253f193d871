package io.shmsketch.cli.input.field;

import io.shmsketch.cli.text.Bytes;

/**
 * Reads a plain line, {@code [GROUP<TAB>]KEY[<TAB>NUMBER]}. The key may hold tabs, since the group
 * ends at the first one and the number follows the last.
 */
public final class LineFields extends Fields {
  private final boolean grouped;
  private final boolean numbered;
  private final String expected;

  /**
   * Takes the words for the key and for the number, of which the second is empty if it has none.
   */
  public LineFields(boolean grouped, String key, String number) {
    super(1 + (grouped ? 1 : 0) + (number.isEmpty() ? 0 : 1));
    this.grouped = grouped;
    this.numbered = !number.isEmpty();
    this.expected =
        numbered
            ? (grouped ? "a group, a tab, " : "") + key + ", a tab and " + number
            : "a group, a tab and " + key;
  }

  @Override
  public void split(byte[] record, int from, int to) {
    bytes = record;
    int slot = 0;
    if (numbered) {
      int tab = Bytes.lastIndexOf('\t', record, from, Bytes.endOfText(record, from, to));
      require(tab >= 0);
      starts[slot] = tab + 1;
      ends[slot++] = to;
      to = tab;
    }
    if (grouped) {
      int tab = Bytes.indexOf('\t', record, from, to);
      require(tab < to);
      starts[slot] = from;
      ends[slot++] = tab;
      from = tab + 1;
    }
    starts[slot] = from;
    ends[slot] = to;
  }

  private void require(boolean found) {
    if (!found) {
      throw new IllegalArgumentException("expected " + expected);
    }
  }
}
