package io.shmsketch.cli.input.field;

import io.shmsketch.cli.text.Bytes;

/**
 * Reads a plain line, {@code [GROUP<TAB>]KEY[<TAB>VALUE]}. The group ends at the first tab. A value
 * that is a number follows the last, so the key may hold tabs. A value that is text may hold them
 * instead.
 */
public final class LineFields extends Fields {
  private final boolean grouped;
  private final boolean valued;
  private final boolean valueIsText;
  private final String expected;

  /** Takes the words for the key and for the value, of which the second is empty if it has none. */
  public LineFields(boolean grouped, String key, String value, boolean valueIsText) {
    super(1 + (grouped ? 1 : 0) + (value.isEmpty() ? 0 : 1));
    this.grouped = grouped;
    this.valued = !value.isEmpty();
    this.valueIsText = valueIsText;
    this.expected =
        valued
            ? (grouped ? "a group, a tab, " : "") + key + ", a tab and " + value
            : "a group, a tab and " + key;
  }

  @Override
  public void split(byte[] record, int from, int to) {
    bytes = record;
    int slot = 0;
    if (valued) {
      int tab =
          valueIsText
              ? Bytes.indexOf('\t', record, from, to)
              : Bytes.lastIndexOf('\t', record, from, Bytes.endOfText(record, from, to));
      require(tab >= 0 && tab < to);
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
