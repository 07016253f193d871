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
 * @param number the field of the weight or score: one, or none
 * @param key the fields of the key. None means the whole line, or every column of CSV.
 */
public record FieldChoice(
    Syntax syntax,
    @Nullable Byte delimiter,
    List<String> number,
    List<String> group,
    List<String> key) {

  /** The ways in which a record can be written. */
  public enum Syntax {
    LINE,
    DELIMITED,
    CSV,
    JSON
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

  public byte separator() {
    return delimiter != null ? delimiter : (byte) (syntax == Syntax.CSV ? ',' : '\t');
  }

  /** Reads the first record of a CSV input, and checks that it has the chosen fields. */
  public CsvHeader header(byte[] record, int from, int to) {
    if (delimiter == null) {
      requirePlainCommas(record, from, to);
    }
    CsvHeader header = CsvHeader.parse(separator(), record, from, to);
    var unused = columns(header);
    return header;
  }

  /**
   * Many spreadsheets write semicolons or tabs, and people type a space after each comma. Read as
   * plain CSV, either would silently give other keys.
   */
  private static void requirePlainCommas(byte[] header, int from, int to) {
    boolean quoted = false;
    String other = null;
    for (int at = from; at < to; at++) {
      quoted ^= header[at] == '"';
      if (!quoted && header[at] == ',') {
        if (at + 1 < to && header[at + 1] == ' ') {
          throw new IllegalArgumentException(
              "the header has a space after a comma, and in a row such a space would be part of the key; remove them, or give --delimiter , to keep them");
        }
        return;
      }
      if (!quoted && (header[at] == ';' || header[at] == '\t' || header[at] == '|')) {
        other = header[at] == '\t' ? "\\t" : Character.toString(header[at]);
      }
    }
    if (other != null) {
      throw new IllegalArgumentException(
          "the header has no comma; give --delimiter '"
              + other
              + "' if that separates its columns");
    }
  }

  /** Returns a reader of the chosen fields. Plain lines have {@link LineFields} instead. */
  public Fields newFields(@Nullable CsvHeader header) {
    return switch (syntax) {
      case DELIMITED -> new DelimitedFields(separator(), columns(null), 0);
      case CSV ->
          new CsvFields(
              separator(), columns(header), Objects.requireNonNull(header).names().size());
      case JSON -> new JsonFields(all());
      case LINE -> throw new IllegalStateException("a plain line has no chosen fields");
    };
  }

  private List<String> all() {
    List<String> all = new ArrayList<>(number);
    all.addAll(group);
    all.addAll(key);
    return all;
  }

  private int[] columns(@Nullable CsvHeader header) {
    List<String> all = all();
    int whole = header != null && key.isEmpty() ? header.names().size() : 0;
    int[] columns = new int[all.size() + whole];
    for (int slot = 0; slot < all.size(); slot++) {
      columns[slot] = header == null ? number(all.get(slot)) - 1 : header.columnOf(all.get(slot));
    }
    for (int column = 0; column < whole; column++) {
      columns[all.size() + column] = column;
    }
    return columns;
  }
}
