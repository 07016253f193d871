package io.shmsketch.cli.input.field;

import io.shmsketch.Sketch;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How records are written, and which of their fields the user has chosen. The slots of its {@link
 * Fields} hold the number if there is one, then the parts of the group, then the parts of the key.
 *
 * @param delimiter what separates fields, or null for the usual one
 * @param headerLine the line on which the user has said that a CSV header is, or 0
 * @param regex the pattern whose groups are the fields, if the syntax has one
 * @param number the field of the weight, score or value: one, or none
 * @param key the fields of the key. None means the whole line, every column of CSV, or every group
 *     of a pattern.
 */
public record FieldChoice(
    Syntax syntax,
    @Nullable Byte delimiter,
    long headerLine,
    String regex,
    List<String> number,
    List<String> group,
    List<String> key) {

  /** The ways in which a record can be written. */
  public enum Syntax {
    LINE,
    DELIMITED,
    CSV,
    JSON,
    LOG,
    REGEX
  }

  /** The fields of an access log that have names. */
  public static List<String> logFields() {
    return LogFields.NAMES;
  }

  /** Returns the number from 1 that a field is given as, or 0 if it is not one. */
  public static int number(String field) {
    int number = 0;
    for (int i = 0; i < field.length(); i++) {
      char c = field.charAt(i);
      if (c < '0' || c > '9' || number > Sketch.MAX_KEY_BYTES) {
        return 0;
      }
      number = 10 * number + (c - '0');
    }
    return number;
  }

  byte separator() {
    return delimiter != null ? delimiter : (byte) (syntax == Syntax.CSV ? ',' : '\t');
  }

  /** Returns whether some field of a CSV input is chosen by its name. */
  boolean hasNames() {
    for (String field : all()) {
      if (CsvHeader.isName(field)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns a reader of the chosen fields. Plain lines have {@link LineFields} instead.
   *
   * @throws IllegalArgumentException if the syntax has no such fields
   */
  public Fields newFields(@Nullable CsvHeader header) {
    return switch (syntax) {
      case DELIMITED -> new DelimitedFields(separator(), columns(null), 0);
      case CSV ->
          new CsvFields(
              Objects.requireNonNull(header).delimiter(), columns(header), header.names().size());
      case JSON -> new JsonFields(all());
      case LOG -> new LogFields(columns(null));
      case REGEX -> RegexFields.of(regex, all());
      case LINE -> throw new IllegalStateException("a plain line has no chosen fields");
    };
  }

  private List<String> all() {
    List<String> all = new ArrayList<>(number);
    all.addAll(group);
    all.addAll(key);
    return all;
  }

  /** Returns the column of each slot, counted from 0. */
  int[] columns(@Nullable CsvHeader header) {
    List<String> all = all();
    int whole = header != null && key.isEmpty() ? header.names().size() : 0;
    int[] columns = new int[all.size() + whole];
    for (int slot = 0; slot < all.size(); slot++) {
      String field = all.get(slot);
      columns[slot] =
          header != null
              ? header.columnOf(field)
              : syntax == Syntax.LOG ? LogFields.columnOf(field) : number(field) - 1;
    }
    for (int column = 0; column < whole; column++) {
      columns[all.size() + column] = column;
    }
    return columns;
  }
}
