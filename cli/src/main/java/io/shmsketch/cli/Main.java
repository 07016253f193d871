package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.demo.DemoCommand;
import io.shmsketch.cli.command.inspect.CountCommand;
import io.shmsketch.cli.command.inspect.InfoCommand;
import io.shmsketch.cli.command.inspect.QuantileCommand;
import io.shmsketch.cli.command.inspect.RangeCommand;
import io.shmsketch.cli.command.inspect.TopCommand;
import io.shmsketch.cli.command.inspect.VerifyCommand;
import io.shmsketch.cli.command.manage.CompactCommand;
import io.shmsketch.cli.command.manage.CreateCommand;
import io.shmsketch.cli.command.manage.DeleteCommand;
import io.shmsketch.cli.command.manage.MergeCommand;
import io.shmsketch.cli.command.manage.RedisExportCommand;
import io.shmsketch.cli.command.manage.RedisImportCommand;
import io.shmsketch.cli.command.manage.ReplaceCommand;
import io.shmsketch.cli.command.manage.ResetCommand;
import io.shmsketch.cli.command.manage.ResizeCommand;
import io.shmsketch.cli.command.manage.RestoreCommand;
import io.shmsketch.cli.command.manage.SnapshotCommand;
import io.shmsketch.cli.command.stream.AddCommand;
import io.shmsketch.cli.command.stream.DedupCommand;
import io.shmsketch.cli.command.stream.FilterCommand;
import io.shmsketch.cli.command.stream.QueryCommand;
import io.shmsketch.cli.command.stream.RemoveCommand;
import io.shmsketch.cli.command.summarize.SummarizeCommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.FileNames;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Parses the arguments, runs the subcommand that they name, and turns errors into messages. */
@Command(
    name = "shmsketch",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    description = "Probabilistic data structures in files that several processes share.")
public final class Main implements Supplier<Streams> {
  private static final List<Class<?>> COMMANDS =
      List.of(
          SummarizeCommand.class,
          CreateCommand.class,
          AddCommand.class,
          QueryCommand.class,
          FilterCommand.class,
          DedupCommand.class,
          RemoveCommand.class,
          CountCommand.class,
          TopCommand.class,
          RangeCommand.class,
          QuantileCommand.class,
          InfoCommand.class,
          MergeCommand.class,
          ReplaceCommand.class,
          ResetCommand.class,
          ResizeCommand.class,
          CompactCommand.class,
          SnapshotCommand.class,
          RestoreCommand.class,
          VerifyCommand.class,
          DeleteCommand.class,
          RedisImportCommand.class,
          RedisExportCommand.class,
          DemoCommand.class);

  private final Streams streams;

  private Main(Streams streams) {
    this.streams = streams;
  }

  /** Returns the streams on which subcommands work. */
  @Override
  public Streams get() {
    return streams;
  }

  /** Runs a command, and exits with 0 if it is done, 1 if it failed, or 2 if it was misused. */
  public static void main(String[] args) {
    System.exit(run(Streams.standard(), args));
  }

  static int run(Streams streams, String... args) {
    // Otherwise picocli loads java.sql and most of java.time, for options that no command has.
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    CommandLine line = new CommandLine(new Main(streams));
    addCommands(line, args.length == 0 ? "" : args[0]);
    StringWriter help = new StringWriter();
    Callbacks callbacks = new Callbacks(streams);
    line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Path.class, callbacks)
        .setOut(new PrintWriter(help))
        .setParameterExceptionHandler(callbacks)
        .setExecutionExceptionHandler(callbacks);
    try {
      int status = line.execute(args);
      streams.out().text(help.toString()).flush();
      return status;
    } catch (IOException e) {
      return report(streams, e);
    } catch (InternalError e) { // how the JVM reports SIGBUS
      streams.say("a mapped file was truncated, or its storage failed: " + e.getMessage());
      return Failure.FAILED;
    }
  }

  /**
   * Reading a command's annotations is most of the start-up time, so only the named one is read.
   */
  private static void addCommands(CommandLine line, String name) {
    for (Class<?> command : COMMANDS) {
      if (command.getSimpleName().equalsIgnoreCase(name.replace("-", "") + "Command")) {
        line.addSubcommand(command);
        return;
      }
    }
    for (Class<?> command : COMMANDS) {
      line.addSubcommand(command);
    }
    CommandLine completion = new CommandLine(new AutoComplete.GenerateCompletion());
    completion
        .getCommandSpec()
        .usageMessage()
        .description("Prints a completion script for bash and zsh.");
    line.addSubcommand("completion", completion);
  }

  /**
   * What picocli calls back. These are not lambdas, because archiving a lambda links the classes
   * that it names, and the JVM leaves classes as old as picocli's out of an archive once linked.
   */
  private record Callbacks(Streams streams)
      implements CommandLine.ITypeConverter<Path>,
          CommandLine.IParameterExceptionHandler,
          CommandLine.IExecutionExceptionHandler {
    @Override
    public Path convert(String name) {
      try {
        return FileNames.parse(name);
      } catch (IllegalArgumentException e) {
        throw new CommandLine.TypeConversionException(e.getMessage());
      }
    }

    @Override
    public int handleParseException(CommandLine.ParameterException e, String[] args) {
      streams.say(String.valueOf(e.getMessage()));
      String command = e.getCommandLine().getCommandSpec().qualifiedName();
      streams.err().println("Try '" + command + " --help'.");
      return Failure.USAGE;
    }

    @Override
    public int handleExecutionException(
        Exception e, CommandLine command, CommandLine.ParseResult parsed) {
      return report(streams, e);
    }
  }

  private static int report(Streams streams, Exception e) {
    if (e instanceof Output.ClosedPipe) {
      return 0;
    }
    streams.say(Failure.describe(e));
    return Failure.statusOf(e);
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version =
          Objects.requireNonNullElse(
              Main.class.getPackage().getImplementationVersion(), "unreleased");
      return new String[] {"shmsketch " + version + " (file format " + Sketch.FORMAT_VERSION + ")"};
    }
  }
}
