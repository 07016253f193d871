package io.shmsketch.cli.input.field;

import io.shmsketch.cli.text.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The names of a CSV file's columns, without the spaces around them, and what separates them. */
public record CsvHeader(byte delimiter, List<String> names) {
  private static final int MAX_SHOWN_CHARS = 200;

  static CsvHeader parse(byte delimiter, byte[] record, int from, int to) {
    CsvParser parser = new CsvParser(delimiter);
    int count = parser.parse(record, from, to);
    List<String> names = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      names.add(Bytes.text(parser.values(), parser.start(i), parser.start(i + 1) - 1).strip());
    }
    return new CsvHeader(delimiter, names);
  }

  /** Compares two headers. A record's own {@code equals} takes 20 ms to link. */
  public static boolean same(@Nullable CsvHeader a, @Nullable CsvHeader b) {
    return (a == null || b == null)
        ? (a == null && b == null)
        : a.delimiter == b.delimiter && a.names.equals(b.names);
  }

  /** Returns the names without the empty ones that a spreadsheet pads a row with. */
  List<String> unpadded() {
    int count = names.size();
    while (count > 0 && names.get(count - 1).isEmpty()) {
      count--;
    }
    return names.subList(0, count);
  }

  /** Returns whether a field is given by a name, and not by a column's number. */
  static boolean isName(String field) {
    return FieldChoice.number(field) == 0 && !field.startsWith("#");
  }

  /**
   * Returns the column, counted from 0, that a field stands for. That is a name, a number from 1,
   * or {@code #} and a number, for files whose names are numbers too.
   */
  int columnOf(String field) {
    int named = columnNamed(field);
    boolean marked = named < 0 && field.startsWith("#");
    int number = FieldChoice.number(marked ? field.substring(1) : field);
    int numbered = number <= names.size() ? number - 1 : -1;
    if (named >= 0 && numbered >= 0 && named != numbered) {
      throw new IllegalArgumentException(
          "'%1$s' is the name of column %2$s and the number of another; write '#%2$s' or '#%1$s'"
              .formatted(field, named + 1));
    }
    if (named < 0 && numbered < 0) {
      String all = String.join("', '", names);
      throw new IllegalArgumentException(
          "the header has no column '%s'; it has '%s'"
              .formatted(
                  field,
                  all.length() > MAX_SHOWN_CHARS
                      ? all.substring(0, MAX_SHOWN_CHARS) + "..."
                      : all));
    }
    return Math.max(named, numbered);
  }

  private int columnNamed(String name) {
    List<String> candidates = names;
    String wanted = name;
    if (!names.contains(name)) { // only then is case ignored
      candidates = names.stream().map(each -> each.toLowerCase(Locale.ROOT)).toList();
      wanted = name.toLowerCase(Locale.ROOT);
    }
    int column = candidates.indexOf(wanted);
    if (column != candidates.lastIndexOf(wanted)) {
      throw new IllegalArgumentException(
          "the header has several columns '%s'; choose one by its number, such as '#%s'"
              .formatted(name, column + 1));
    }
    return column;
  }
}
