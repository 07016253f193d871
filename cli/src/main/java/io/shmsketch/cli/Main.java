package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Command;
import io.shmsketch.cli.usage.Manual;
import io.shmsketch.cli.usage.Parser;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Parses the arguments, runs the subcommand that they name, and turns errors into messages. */
public final class Main {
  private static final String DESCRIPTION =
      "Probabilistic data structures in files that several processes share.";

  private Main() {}

  /** Runs a command, and exits with 0 if it is done, 1 if it failed, or 2 if it was misused. */
  public static void main(String[] args) {
    System.exit(run(Streams.standard(), args));
  }

  static int run(Streams streams, String... args) {
    try {
      return dispatch(streams, args);
    } catch (Output.ClosedPipe e) {
      return 0;
    } catch (IOException | RuntimeException e) {
      streams.say(Failure.describe(e));
      return Failure.statusOf(e);
    } catch (InternalError e) { // how the JVM reports SIGBUS
      streams.say("a mapped file was truncated, or its storage failed: " + e.getMessage());
      return Failure.FAILED;
    }
  }

  private static int dispatch(Streams streams, String[] args) throws IOException {
    String name = args.length == 0 ? "" : args[0];
    if (args.length == 1 && name.equals("--version")) {
      streams.out().line(version());
      return 0;
    }
    boolean named = Commands.NAMES.contains(name);
    if (named) {
      Command command = Commands.create(name);
      if (Parser.parse(command.usage(), Arrays.copyOfRange(args, 1, args.length))) {
        command.call(streams);
        return 0;
      }
    }
    Manual manual = new Manual(DESCRIPTION, version());
    for (String each : named ? List.of(name) : Commands.NAMES) {
      manual.add(each, Commands.create(each));
    }
    if (!named) {
      manual.addCompletion();
    }
    return manual.run(streams, args);
  }

  private static String version() {
    String version =
        Objects.requireNonNullElse(
            Main.class.getPackage().getImplementationVersion(), "unreleased");
    return "shmsketch " + version + " (file format " + Sketch.FORMAT_VERSION + ")";
  }
}
