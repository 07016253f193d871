package io.shmsketch.cli.usage;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;

/** Reads a well-formed command line. Any other is a matter for the {@link Manual}. */
public final class Parser {
  private Parser() {}

  /**
   * Gives a subcommand's arguments their values from the words that follow its name.
   *
   * @return false if the words are wrong or ask for help, and then the subcommand must not be run
   */
  public static boolean parse(Usage usage, String... words) {
    for (String word : words) {
      // Commons CLI would take -csv and ---csv for --csv.
      if (word.length() > 2
          && resemblesOption(word)
          && (!word.startsWith("--") || word.startsWith("---"))) {
        return false;
      }
    }
    Options options = new Options();
    Map<String, Argument<?>> byKey = new HashMap<>();
    for (Argument<?> argument : usage.options) {
      for (String name : argument.names) {
        Option option =
            name.startsWith("--")
                ? new Option(null, name.substring(2), !argument.isFlag(), null)
                : new Option(name.substring(1), !argument.isFlag(), null);
        options.addOption(option);
        byKey.put(option.getKey(), argument);
      }
    }
    try {
      CommandLine line =
          DefaultParser.builder()
              .setAllowPartialMatching(false)
              .setStripLeadingAndTrailingQuotes(false)
              .get()
              .parse(options, words);
      for (Option given : line.getOptions()) {
        Argument<?> option = Objects.requireNonNull(byKey.get(given.getKey()));
        if (!option.takesMore() || resemblesOption(given.getValue(""))) {
          return false;
        }
        option.add(option.isFlag() ? true : option.convert(given.getValue()));
      }
      Iterator<String> rest = line.getArgList().iterator();
      for (Argument<?> operand : usage.operands) {
        while (operand.takesMore() && rest.hasNext()) {
          operand.add(operand.convert(rest.next()));
        }
      }
      return !rest.hasNext() && areComplete(usage.options) && areComplete(usage.operands);
    } catch (ParseException | IllegalArgumentException wrong) {
      return false;
    }
  }

  private static boolean resemblesOption(String word) {
    return word.length() > 1 && word.charAt(0) == '-' && !Character.isDigit(word.charAt(1));
  }

  private static boolean areComplete(List<Argument<?>> arguments) {
    for (Argument<?> argument : arguments) {
      if (argument.required && !argument.isGiven()) {
        return false;
      }
    }
    return true;
  }
}
