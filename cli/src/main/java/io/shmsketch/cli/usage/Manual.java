package io.shmsketch.cli.usage;

import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Streams;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** Answers a command line that asks for help or has a mistake in it. */
public final class Manual {
  private final String version;
  private final CommandSpec root;
  private final Map<String, Command> subcommands = new HashMap<>();

  public Manual(String description, String version) {
    // Otherwise picocli loads java.sql and most of java.time, for options that no command has.
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    this.version = version;
    this.root = page(CommandSpec.create().name("shmsketch"), description);
  }

  /** Adds a subcommand, whose arguments must not have been given values yet. */
  public void add(String name, Command subcommand) {
    subcommands.put(name, subcommand);
    Usage usage = subcommand.usage();
    CommandSpec command = CommandSpec.create();
    command.usageMessage().sortOptions(usage.sorted);
    for (Argument<?> option : usage.options) {
      OptionSpec.Builder builder = OptionSpec.builder(option.names.toArray(new String[0]));
      builder.required(option.required).description(option.description).userObject(option);
      builder.type(option.repeated ? List.class : option.type).auxiliaryTypes(option.type);
      if (!option.isFlag()) {
        builder.paramLabel(option.label).converters(new Converter(option));
      }
      command.addOption(builder.completionCandidates(option.choices).build());
    }
    for (Argument<?> operand : usage.operands) {
      String most = operand.repeated ? "*" : "1";
      command.addPositional(
          PositionalParamSpec.builder()
              .index(command.positionalParameters().size() + (operand.repeated ? "..*" : ""))
              .arity(operand.required ? "1.." + most : "0..1")
              .required(operand.required)
              .description(operand.description)
              .userObject(operand)
              .type(operand.repeated ? List.class : operand.type)
              .auxiliaryTypes(operand.type)
              .paramLabel(operand.label)
              .converters(new Converter(operand))
              .build());
    }
    root.addSubcommand(name, page(command, usage.description));
  }

  /** Adds the subcommand that prints a completion script for those that have been added. */
  public void addCompletion() {
    CommandSpec command = CommandSpec.forAnnotatedObject(new AutoComplete.GenerateCompletion());
    command
        .version(version)
        .usageMessage()
        .description("Prints a completion script for bash and zsh.");
    root.addSubcommand("completion", command);
  }

  private CommandSpec page(CommandSpec command, String description) {
    // The list of subcommands shows only the first paragraph of each.
    command.version(version).usageMessage().description(description.split("\n", -1));
    return command
        .addOption(
            OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Show this help message and exit.")
                .build())
        .addOption(
            OptionSpec.builder("-V", "--version")
                .versionHelp(true)
                .description("Print version information and exit.")
                .build());
  }

  /**
   * Prints what a command line asks for or what is wrong with it, and returns the exit status. If
   * the line is right but has a rare form, such as {@code -n5}, this calls its subcommand.
   */
  public int run(Streams streams, String... args) throws IOException {
    StringWriter text = new StringWriter();
    CommandLine line = new CommandLine(root).setExpandAtFiles(false).setOut(new PrintWriter(text));
    try {
      ParseResult parsed = line.parseArgs(args);
      if (!CommandLine.printHelpIfRequested(parsed)) {
        if (!parsed.hasSubcommand()) {
          throw new ParameterException(line, "Missing required subcommand");
        }
        CommandSpec command = parsed.subcommand().commandSpec();
        Command subcommand = subcommands.get(command.name());
        if (subcommand == null) {
          ((AutoComplete.GenerateCompletion) command.userObject()).run();
        } else {
          command.args().forEach(Manual::passOnValues);
          subcommand.call(streams);
        }
      }
    } catch (ParameterException e) {
      streams.say(Failure.describe(e));
      String command = e.getCommandLine().getCommandSpec().qualifiedName();
      streams.err().println("Try '" + command + " --help'.");
      return Failure.USAGE;
    }
    streams.out().text(text.toString()).flush();
    return 0;
  }

  private static void passOnValues(ArgSpec parsed) {
    Object value = parsed.getValue();
    if (parsed.userObject() instanceof Argument<?> argument
        && value != null
        && !value.equals(false)) {
      (value instanceof List<?> values ? values : List.of(value)).forEach(argument::add);
    }
  }

  /**
   * This is not a lambda, because archiving a lambda links the classes that it names, and the JVM
   * leaves classes as old as picocli's out of an archive once they are linked.
   */
  private record Converter(Argument<?> argument) implements CommandLine.ITypeConverter<Object> {
    @Override
    public Object convert(String word) {
      try {
        return argument.convert(word);
      } catch (IllegalArgumentException e) {
        throw new CommandLine.TypeConversionException(e.getMessage());
      }
    }
  }
}
