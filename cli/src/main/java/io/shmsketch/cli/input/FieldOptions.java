package io.shmsketch.cli.input;

import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.input.field.FieldChoice.Syntax;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.cli.usage.Usage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options that say how records are written, and which of their fields is the key. */
public final class FieldOptions {
  /** The formats of {@code --log}. A line of the common format is a short combined one. */
  enum Log {
    COMBINED,
    COMMON
  }

  private final Argument<String> fields;
  private final Argument<String> valueField;
  private final Argument<String> pointers;
  private final Argument<Boolean> csv;
  private final Argument<String> delimiter;
  private final Argument<String> headerLine;
  private final Argument<Log> log;
  private final Argument<String> regex;

  public FieldOptions(Usage usage) {
    fields =
        usage
            .option(
                "--field",
                "F",
                "The field that is the key: a number from 1, or a name with --csv, --log or --regex. Several make a composite key.")
            .repeated();
    valueField =
        usage.option(
            "--value-field", "F", "The field that is the value, for quantiles or an exact-map.");
    pointers = usage.option("--json-field", "/POINTER", "As --field, for JSON Lines.").repeated();
    csv = usage.flag("--csv", "Reads CSV with a header row.");
    delimiter =
        usage.option("--delimiter", "C", "What separates fields (a tab, or a comma with --csv).");
    headerLine =
        usage.option("--header-line", "N", "The line of the CSV header. Those above are skipped.");
    log =
        usage.option(
            Log.class,
            "--log",
            "combined",
            "Reads an access log of nginx or Apache. Its fields are "
                + String.join(", ", FieldChoice.logFields())
                + ", and any extra ones from number 11 on.");
    regex =
        usage.option(
            "--regex",
            "PATTERN",
            "The fields are the groups of this RE2 pattern's first match in each line.");
  }

  /** Checks the options, together with the fields that a command's own options have chosen. */
  public FieldChoice choice(@Nullable String numberField, List<String> groupFields) {
    List<String> key = pointers.isGiven() ? pointers.all() : expand(fields.all());
    List<String> group = expand(groupFields);
    List<String> number = numberField == null ? List.of() : List.of(numberField);
    if (valueField.isGiven() && key.isEmpty()) {
      key = List.of(valueField.get()); // A quantile sketch takes its value in place of a key.
    } else if (valueField.isGiven() && number.isEmpty()) {
      number = List.of(valueField.get());
    } else if (valueField.isGiven()) {
      throw Failure.usage("a key takes a value or a weight, but not both");
    }
    Syntax syntax = syntax(key);
    if (key.isEmpty() && (syntax == Syntax.LOG || !group.isEmpty() || !number.isEmpty())) {
      throw Failure.usage("name the key's field too, with --field or --json-field");
    }
    for (List<String> chosen : List.of(key, group, number)) {
      for (String field : chosen) {
        check(field, syntax);
      }
    }
    FieldChoice choice =
        new FieldChoice(
            syntax, delimiter(syntax), headerLine(syntax), regex.orElse(""), number, group, key);
    if (syntax == Syntax.LOG || syntax == Syntax.REGEX) {
      try {
        var unused = choice.newFields(null);
      } catch (IllegalArgumentException e) {
        throw Failure.usage(Failure.describe(e));
      }
    }
    return choice;
  }

  private Syntax syntax(List<String> key) {
    Argument<?> given = null;
    for (Argument<?> option : List.of(csv, log, regex, pointers)) {
      given = option.isGiven() ? requireAlone(option, given) : given;
    }
    if (pointers.isGiven()) {
      requireAlone(pointers, fields.isGiven() ? fields : null);
      return Syntax.JSON;
    }
    if (given != null) {
      return csv.isGiven() ? Syntax.CSV : log.isGiven() ? Syntax.LOG : Syntax.REGEX;
    }
    if (key.isEmpty()) {
      return Syntax.LINE;
    }
    return key.get(0).startsWith("/") ? Syntax.JSON : Syntax.DELIMITED;
  }

  private static Argument<?> requireAlone(Argument<?> option, @Nullable Argument<?> rival) {
    if (rival != null) {
      throw Failure.usage(option.name() + " does not go with " + rival.name());
    }
    return option;
  }

  private long headerLine(Syntax syntax) {
    if (!headerLine.isGiven()) {
      return 0;
    }
    if (syntax != Syntax.CSV) {
      throw Failure.usage("--header-line needs --csv");
    }
    return Failure.parseOption(
        "header-line",
        headerLine.get(),
        n -> Numbers.inRange("N", Numbers.integer(n), 1, Integer.MAX_VALUE));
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
      throw Failure.usage(
          "the field '" + field + "' is not a number from 1; a name needs --csv, --log or --regex");
    }
    if (syntax == Syntax.JSON && !field.isEmpty() && !field.startsWith("/")) {
      throw Failure.usage("the field '" + field + "' is not a JSON pointer, such as /user/id");
    }
  }

  private @Nullable Byte delimiter(Syntax syntax) {
    if (!delimiter.isGiven()) {
      return null;
    }
    if (syntax != Syntax.DELIMITED && syntax != Syntax.CSV) {
      throw Failure.usage("--delimiter needs --field N or --csv, and no other form of record");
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
