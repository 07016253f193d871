package io.shmsketch.cli.usage;

import java.util.Map;

/** Lays out the help pages. */
public final class Help {
  private static final int WIDTH = 80;
  private static final int COMMAND_COLUMN = 23;
  private static final int ARGUMENT_COLUMN = 26;

  private Help() {}

  /** Returns the page that lists the subcommands, each with its first paragraph. */
  public static String overview(String description, Map<String, Usage> subcommands) {
    StringBuilder page = new StringBuilder("Usage: shmsketch COMMAND [ARGUMENT...]\n");
    entry(page, "", 0, description);
    page.append('\n');
    subcommands.forEach(
        (name, usage) ->
            entry(page, "  " + name, COMMAND_COLUMN, usage.description.split("\n", -1)[0]));
    return page.append("\nEvery command has --help and --version.\n").toString();
  }

  /** Returns the page of one subcommand. Its arguments are in the order of their declaration. */
  public static String page(String name, Usage usage) {
    StringBuilder page = new StringBuilder("Usage: shmsketch ").append(name);
    for (Argument<?> operand : usage.operands) {
      page.append(' ').append(operand.inSynopsis());
    }
    boolean optional = false;
    for (Argument<?> option : usage.options) {
      page.append(option.required ? " " + option.inSynopsis() : "");
      optional |= !option.required;
    }
    page.append(optional ? " [OPTION...]\n" : "\n");
    for (String paragraph : usage.description.split("\n", -1)) {
      entry(page, "", 0, paragraph);
    }
    page.append('\n');
    for (Argument<?> operand : usage.operands) {
      entry(page, "  " + operand.spelling(), ARGUMENT_COLUMN, operand.description);
    }
    for (Argument<?> option : usage.options) {
      entry(page, "  " + option.spelling(), ARGUMENT_COLUMN, option.description);
    }
    entry(page, "  -h, --help", ARGUMENT_COLUMN, "Prints this page.");
    return page.toString();
  }

  /** Appends a term, and beside it a text that is wrapped from {@code column} on. */
  private static void entry(StringBuilder page, String term, int column, String text) {
    String line = term;
    if (!term.isEmpty() && term.length() + 2 > column) {
      page.append(term).append('\n');
      line = "";
    }
    for (String word : text.split(" ", -1)) {
      if (line.length() > column && line.length() + 1 + word.length() > WIDTH) {
        page.append(line).append('\n');
        line = "";
      }
      line += " ".repeat(line.length() > column ? 1 : column - line.length()) + word;
    }
    page.append(line).append('\n');
  }
}
