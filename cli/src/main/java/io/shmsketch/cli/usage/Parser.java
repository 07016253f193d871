package io.shmsketch.cli.usage;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.MissingArgumentException;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.commons.cli.UnrecognizedOptionException;

/** Reads the words that follow a subcommand's name. */
public final class Parser {
  /** What a command line asks for. */
  public enum Request {
    RUN,
    HELP,
    VERSION
  }

  private Parser() {}

  /**
   * Returns what the words ask for. If that is a run, the arguments now have their values.
   *
   * @throws IllegalArgumentException if the words have a mistake, which the message explains
   */
  public static Request parse(Usage usage, String... words) {
    Options options =
        new Options().addOption("h", "help", false, null).addOption("V", "version", false, null);
    Map<String, Argument<?>> byName = new HashMap<>();
    for (Argument<?> argument : usage.options) {
      for (String name : argument.names) {
        options.addOption(
            name.startsWith("--")
                ? new Option(null, name.substring(2), !argument.isFlag(), null)
                : new Option(name.substring(1), !argument.isFlag(), null));
        byName.put(name, argument);
      }
    }
    CommandLine line = split(options, words);
    if (line.hasOption("help") || line.hasOption("version")) {
      return line.hasOption("help") ? Request.HELP : Request.VERSION;
    }
    for (Option given : line.getOptions()) {
      String name = nameOf(given);
      Objects.requireNonNull(byName.get(name)).take(name, given.getValue(""));
    }
    Iterator<String> rest = line.getArgList().iterator();
    for (Argument<?> operand : usage.operands) {
      while (operand.takesMore() && rest.hasNext()) {
        operand.take(operand.label, rest.next());
      }
    }
    if (rest.hasNext()) {
      throw new IllegalArgumentException("'" + rest.next() + "' is one argument too many");
    }
    requireComplete(usage.operands);
    requireComplete(usage.options);
    return Request.RUN;
  }

  private static CommandLine split(Options options, String[] words) {
    try {
      return DefaultParser.builder()
          .setAllowPartialMatching(false)
          .setStripLeadingAndTrailingQuotes(false)
          .get()
          .parse(options, words);
    } catch (UnrecognizedOptionException e) {
      throw new IllegalArgumentException("'" + e.getOption() + "' is not an option", e);
    } catch (MissingArgumentException e) {
      throw new IllegalArgumentException(nameOf(e.getOption()) + " needs a value", e);
    } catch (ParseException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static String nameOf(Option option) {
    return option.hasLongOpt() ? "--" + option.getLongOpt() : "-" + option.getOpt();
  }

  private static void requireComplete(List<Argument<?>> arguments) {
    for (Argument<?> argument : arguments) {
      if (argument.required && !argument.isGiven()) {
        throw new IllegalArgumentException(argument.spelling() + " is missing");
      }
    }
  }
}
