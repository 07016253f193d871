package io.shmsketch.cli.input.field;

import io.shmsketch.cli.text.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The names in the first record of a CSV file, without the spaces around them. */
public record CsvHeader(List<String> names) {
  private static final int MAX_SHOWN_CHARS = 200;

  static CsvHeader parse(byte delimiter, byte[] record, int from, int to) {
    CsvParser parser = new CsvParser(delimiter);
    int count = parser.parse(record, from, to);
    List<String> names = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      names.add(Bytes.text(parser.values(), parser.start(i), parser.start(i + 1) - 1).strip());
    }
    return new CsvHeader(names);
  }

  /** Compares two headers. A record's own {@code equals} takes 20 ms to link. */
  public static boolean same(@Nullable CsvHeader a, @Nullable CsvHeader b) {
    return (a == null || b == null) ? (a == null && b == null) : a.names.equals(b.names);
  }

  /** Returns the column, counted from 0, that a number from 1 or else a name stands for. */
  int columnOf(String field) {
    int number = FieldChoice.number(field);
    if (number > 0 && number <= names.size()) {
      return number - 1;
    }
    List<String> candidates = names;
    String wanted = field;
    if (!names.contains(field)) { // only then is case ignored
      candidates = names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
      wanted = field.toLowerCase(Locale.ROOT);
    }
    int column = candidates.indexOf(wanted);
    if (column < 0) {
      String all = String.join("', '", names);
      throw new IllegalArgumentException(
          "the first row must be the header, but has no column '%s'; it has '%s'"
              .formatted(
                  field,
                  all.length() > MAX_SHOWN_CHARS
                      ? all.substring(0, MAX_SHOWN_CHARS) + "..."
                      : all));
    }
    if (column != candidates.lastIndexOf(wanted)) {
      throw new IllegalArgumentException(
          "the header has several columns '" + field + "'; choose one by its number");
    }
    return column;
  }
}
