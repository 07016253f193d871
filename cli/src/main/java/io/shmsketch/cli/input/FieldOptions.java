package io.shmsketch.cli.input;

import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.input.field.FieldChoice.Syntax;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.cli.usage.Usage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options that say how records are written, and which of their fields is the key. */
public final class FieldOptions {
  private final Argument<String> fields;
  private final Argument<String> pointers;
  private final Argument<Boolean> csv;
  private final Argument<String> delimiter;

  public FieldOptions(Usage usage) {
    fields =
        usage
            .option(
                "--field",
                "F",
                "The field that is the key, or the value for quantiles: a number from 1, or a name with --csv. Several make a composite key.")
            .alias("--value-field")
            .repeated();
    pointers = usage.option("--json-field", "/POINTER", "As --field, for JSON Lines.").repeated();
    csv = usage.flag("--csv", "Reads CSV with a header row.");
    delimiter =
        usage.option("--delimiter", "C", "What separates fields (a tab, or a comma with --csv).");
  }

  /** Checks the options, together with the fields that a command's own options have chosen. */
  public FieldChoice choice(@Nullable String numberField, List<String> groupFields) {
    if (pointers.isGiven() && (csv.isGiven() || fields.isGiven())) {
      throw Failure.usage("--json-field does not go with " + (csv.isGiven() ? "--csv" : "--field"));
    }
    List<String> key = pointers.isGiven() ? pointers.all() : expand(fields.all());
    List<String> group = expand(groupFields);
    List<String> number = numberField == null ? List.of() : List.of(numberField);
    if (key.isEmpty() && !(group.isEmpty() && number.isEmpty())) {
      throw Failure.usage("name the key's field too, with --field or --json-field");
    }
    Syntax syntax = syntax(key);
    for (List<String> chosen : List.of(key, group, number)) {
      for (String field : chosen) {
        check(field, syntax);
      }
    }
    return new FieldChoice(syntax, delimiter(syntax), number, group, key);
  }

  private Syntax syntax(List<String> key) {
    if (csv.isGiven()) {
      return Syntax.CSV;
    }
    if (key.isEmpty()) {
      return Syntax.LINE;
    }
    return pointers.isGiven() || key.get(0).startsWith("/") ? Syntax.JSON : Syntax.DELIMITED;
  }

  /** Reads {@code 1,3} as two fields. A name may hold commas, so it is left whole. */
  private static List<String> expand(List<String> given) {
    List<String> fields = new ArrayList<>();
    for (String field : given) {
      boolean list = field.contains(",") && field.matches("[0-9]+(,[0-9]+)+");
      fields.addAll(list ? List.of(field.split(",", -1)) : List.of(field));
    }
    return fields;
  }

  private static void check(String field, Syntax syntax) {
    if (syntax == Syntax.DELIMITED && FieldChoice.number(field) == 0) {
      throw Failure.usage("the field '" + field + "' is not a number from 1; a name needs --csv");
    }
    if (syntax == Syntax.JSON && !field.isEmpty() && !field.startsWith("/")) {
      throw Failure.usage("the field '" + field + "' is not a JSON pointer, such as /user/id");
    }
  }

  private @Nullable Byte delimiter(Syntax syntax) {
    if (!delimiter.isGiven()) {
      return null;
    }
    if (syntax == Syntax.LINE || syntax == Syntax.JSON) {
      throw Failure.usage("--delimiter needs --field N or --csv");
    }
    String given = delimiter.get().equals("\\t") ? "\t" : delimiter.get();
    if (given.length() != 1
        || given.charAt(0) > 127
        || (csv.isGiven() ? "\r\n\"" : "\r\n").contains(given)) {
      throw Failure.usage(
          "--delimiter must be one ASCII character that can separate fields, or \\t");
    }
    return (byte) given.charAt(0);
  }
}
