package io.shmsketch.cli.input.field;

import io.shmsketch.cli.text.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells the data of one CSV input from its other rows: Excel's {@code sep=} line, titles, the
 * header, the header again where files were joined, and empty rows. Where a row could be either,
 * the user is told so. It must be shown the rows in their order.
 */
public final class CsvRows {
  /** What a row is. */
  public enum Role {
    DATA,
    HEADER,
    NOTHING,
    /** A row of a one-column file that equals the header, and so may be data or a header. */
    DOUBTFUL
  }

  private static final String OTHER_DELIMITERS = ";\t|";
  private static final String TITLE_ADVICE = "name the header's line with --header-line";

  /** How many rows must fit a header that looks like a title, which may itself take several. */
  private static final int TITLE_ROWS = 20;

  private final FieldChoice choice;
  private byte delimiter;
  private boolean delimiterIsKnown;
  private boolean hasTitle;
  private @Nullable CsvHeader header;
  private byte[] headerBytes = {};
  private long headerLine;

  /** How many more rows must fit the header before it is taken not to be a title. */
  private int rowsToCheck;

  /** For {@link #fingerprint}: what each byte adds, or -1 if the header has no such byte. */
  private final int[] weights = new int[256];

  private long headerFingerprint;

  public CsvRows(FieldChoice choice) {
    this.choice = choice;
    this.delimiter = choice.separator();
    this.delimiterIsKnown = choice.delimiter() != null;
  }

  public byte delimiter() {
    return delimiter;
  }

  public @Nullable CsvHeader header() {
    return header;
  }

  /** Returns whether the user has said that a line is above the header, and so need not be CSV. */
  public boolean isAboveHeader(long line) {
    return line < choice.headerLine();
  }

  /**
   * Returns the role of the next row.
   *
   * @throws IllegalArgumentException if the row shows that the input is not understood
   */
  public Role classify(byte[] row, int from, int to, long line) {
    // Most rows start with a byte that no other role could, and only one thread can be here.
    int first = row[from] & 0xFF;
    boolean data = weights[first] < 0 && first > ' ' && (first | 0x20) != 's' && rowsToCheck == 0;
    return data ? Role.DATA : examine(row, from, to, line);
  }

  private Role examine(byte[] row, int from, int to, long line) {
    if (isEmpty(row, from, to) || takeSepLine(row, from, to)) {
      return Role.NOTHING;
    }
    if (header == null) {
      if (isAboveHeader(line)) {
        hasTitle = true;
        return Role.NOTHING;
      }
      takeHeader(row, from, to, line);
      return Role.HEADER;
    }
    if (rowsToCheck > 0) {
      requireNoTitle(header, row, from, to);
      rowsToCheck--;
    }
    return fingerprint(row, from, to) == headerFingerprint
        ? compareWith(header, row, from, to)
        : Role.DATA;
  }

  /** Returns whether what was taken for the header may still be a title. */
  public boolean doubtsHeader() {
    return rowsToCheck > 0;
  }

  /** Fails if the input has ended, and all of it was passed over as titles. */
  public void requireHeader() {
    if (header == null && hasTitle) {
      throw new IllegalArgumentException("it ends before the line that --header-line names");
    }
  }

  /**
   * A spreadsheet saves an empty row as delimiters, and may quote the nothing between them. In a
   * file of one column, though, two quotes are how an empty value is written.
   */
  private boolean isEmpty(byte[] row, int from, int to) {
    for (int at = from; at < to; at++) {
      byte c = row[at];
      if (c == '"' && row[at + 1] == '"' && (at + 2 == to || row[at + 2] == delimiter)) {
        if (header != null && header.names().size() == 1 && to - from == 2) {
          return false;
        }
        at++;
      } else if (c != ' ' && c != '\t' && c != delimiter) {
        return false;
      }
    }
    return true;
  }

  /** Excel takes a line {@code sep=C} for the name of the delimiter. It may be quoted or padded. */
  private boolean takeSepLine(byte[] row, int from, int to) {
    int at = row[from] == '"' ? from + 1 : from;
    if (to - at < 5
        || row[at + 3] != '='
        || row[at + 4] < 0
        || !Bytes.text(row, at, at + 3).equalsIgnoreCase("sep")) {
      return false;
    }
    byte named = row[at + 4];
    for (int rest = at + 5; rest < to; rest++) {
      if (row[rest] != named && row[rest] != '"') {
        return false;
      }
    }
    if (header != null) { // Files that were joined each bring their own.
      return named == delimiter;
    }
    if (delimiterIsKnown && named != delimiter) {
      throw new IllegalArgumentException("its sep= line and --delimiter name different delimiters");
    }
    delimiter = named;
    delimiterIsKnown = true;
    return true;
  }

  private void takeHeader(byte[] row, int from, int to, long line) {
    CsvHeader found;
    try {
      if (!delimiterIsKnown) {
        requirePlainCommas(row, from, to);
      }
      found = CsvHeader.parse(delimiter, row, from, to);
      var unused = choice.columns(found);
    } catch (IllegalArgumentException e) {
      throw choice.headerLine() > 0
          ? e
          : new IllegalArgumentException(e.getMessage() + ". If it is a title, " + TITLE_ADVICE, e);
    }
    header = found;
    headerBytes = Arrays.copyOfRange(row, from, to);
    headerLine = line;
    if (choice.headerLine() == 0 && !choice.hasNames()) { // a name that was found is proof enough
      int named = found.unpadded().size();
      rowsToCheck = named == 1 || named < found.names().size() ? TITLE_ROWS : 1;
    }
    Arrays.fill(weights, -1);
    for (byte b : headerBytes) {
      weights[b & 0xFF] = (b & 0xFF) * (b & 0xFF) + 1;
    }
    weights['"'] = 0;
    weights[' '] = 0;
    weights[delimiter] = 0;
    headerFingerprint = fingerprint(row, from, to);
  }

  /**
   * Many spreadsheets write semicolons or tabs, and people type a space after each comma. Read as
   * plain CSV, either would silently give other keys.
   */
  private void requirePlainCommas(byte[] row, int from, int to) {
    boolean quoted = false;
    int comma = -1;
    int other = -1;
    for (int at = from; at < to; at++) {
      quoted ^= row[at] == '"';
      comma = !quoted && comma < 0 && row[at] == ',' ? at : comma;
      other = !quoted && OTHER_DELIMITERS.indexOf(row[at]) >= 0 ? row[at] : other;
    }
    boolean spaced = comma >= 0 && comma + 1 < to && row[comma + 1] == ' ';
    if (other >= 0 && (comma < 0 || spaced || !choice.hasNames())) {
      throw new IllegalArgumentException(
          (comma < 0
                  ? "the header has no comma; give --delimiter '%s' if that separates its columns"
                  : "the header has both ',' and '%1$s'; say which separates its columns, as in --delimiter '%1$s'")
              .formatted(other == '\t' ? "\\t" : Character.toString(other)));
    }
    if (spaced) {
      throw new IllegalArgumentException(
          "the header has a space after a comma, and in a row such a space would be part of the key; remove them, or give --delimiter , to keep them");
    }
  }

  /** A title has fewer cells than the rows under it. */
  private void requireNoTitle(CsvHeader first, byte[] row, int from, int to) {
    int width = cellsOf(row, from, to).size();
    if (width > first.unpadded().size()) {
      throw new IllegalArgumentException(
          "it has %s fields, but line %s names only %s and may be a title; %s"
              .formatted(width, headerLine, first.unpadded().size(), TITLE_ADVICE));
    }
  }

  /**
   * Returns a number that is the same for every spelling and order of the header's names. Nearly
   * every other row soon has a byte that the header lacks, and gets -1 at little cost.
   */
  private long fingerprint(byte[] row, int from, int to) {
    long sum = 0;
    for (int at = from; at < to; at++) {
      int weight = weights[row[at] & 0xFF];
      if (weight < 0) {
        return -1;
      }
      sum += weight;
    }
    return sum;
  }

  private Role compareWith(CsvHeader first, byte[] row, int from, int to) {
    List<String> names = first.unpadded();
    if (names.size() == 1) {
      boolean same = Arrays.equals(row, from, to, headerBytes, 0, headerBytes.length);
      return same ? Role.DOUBTFUL : Role.DATA;
    }
    List<String> cells = cellsOf(row, from, to);
    if (cells.size() != names.size() || !Set.copyOf(cells).equals(Set.copyOf(names))) {
      return Role.DATA;
    }
    if (hasTitle || !cells.equals(names)) {
      throw new IllegalArgumentException(
          "it is the header again, %s; give each of the joined files as an input of its own"
              .formatted(hasTitle ? "and may follow more titles" : "in another order"));
    }
    return Role.NOTHING;
  }

  /** A malformed row has none. It is named as a bad record when its fields are read. */
  private List<String> cellsOf(byte[] row, int from, int to) {
    try {
      return CsvHeader.parse(delimiter, row, from, to).unpadded();
    } catch (IllegalArgumentException malformed) {
      return List.of();
    }
  }
}
