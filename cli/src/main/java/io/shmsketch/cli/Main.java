package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Command;
import io.shmsketch.cli.usage.Help;
import io.shmsketch.cli.usage.Parser;
import io.shmsketch.cli.usage.Parser.Request;
import java.io.IOException;
import java.util.Arrays;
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
      streams.requireOpen();
      return dispatch(streams, args);
    } catch (Output.ClosedPipe e) {
      return 0;
    } catch (IOException | RuntimeException e) {
      streams.say(Failure.describe(e));
      return Failure.statusOf(e);
    } catch (InternalError e) { // how the JVM reports SIGBUS
      streams.say("a mapped file was truncated, or its storage failed: " + e.getMessage());
      return Failure.FAILED;
    } catch (OutOfMemoryError e) {
      streams.say(
          "out of memory (%s); allow more with, for example, JDK_JAVA_OPTIONS=-Xmx8g"
              .formatted(e.getMessage()));
      return Failure.FAILED;
    }
  }

  private static int dispatch(Streams streams, String[] args) throws IOException {
    String name = args.length == 0 ? "" : args[0];
    if (!Commands.NAMES.contains(name)) {
      return switch (name) {
        case "-h", "--help" -> print(streams, Help.overview(DESCRIPTION, Commands.usages()));
        case "-V", "--version" -> print(streams, version() + "\n");
        case "" -> misused(streams, "shmsketch", "name a command");
        default -> misused(streams, "shmsketch", "'" + name + "' is not a command");
      };
    }
    Command command = Commands.create(name);
    Request request;
    try {
      request = Parser.parse(command.usage(), Arrays.copyOfRange(args, 1, args.length));
    } catch (IllegalArgumentException mistake) {
      return misused(streams, "shmsketch " + name, Failure.describe(mistake));
    }
    if (request != Request.RUN) {
      return print(
          streams, request == Request.HELP ? Help.page(name, command.usage()) : version() + "\n");
    }
    command.call(streams);
    return 0;
  }

  private static int print(Streams streams, String text) throws IOException {
    streams.out().text(text).flush();
    return 0;
  }

  private static int misused(Streams streams, String command, String mistake) {
    streams.say(mistake);
    streams.err().println("Try '" + command + " --help'.");
    return Failure.USAGE;
  }

  private static String version() {
    String version =
        Objects.requireNonNullElse(
            Main.class.getPackage().getImplementationVersion(), "unreleased");
    return "shmsketch " + version + " (file format " + Sketch.FORMAT_VERSION + ")";
  }
}
