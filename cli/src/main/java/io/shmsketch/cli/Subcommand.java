package io.shmsketch.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.ParentCommand;

/** What every command shares. */
abstract class Subcommand implements Callable<Integer> {
  @ParentCommand private Main main;

  abstract void run(Streams streams, Progress progress) throws IOException;

  /** Returns whether the command prints as it goes, so that progress would get in its way. */
  boolean printsAsItGoes() {
    return false;
  }

  @Override
  public final Integer call() throws IOException {
    Streams streams = main.streams;
    boolean visible = streams.showsProgress() && !(printsAsItGoes() && streams.printsToTerminal());
    try (Progress progress = new Progress(streams.err(), visible)) {
      run(streams, progress);
      streams.out().flush();
      return 0;
    } finally {
      streams.out().discard();
    }
  }

  /** Converts an option's value, and blames the option if that fails. */
  static <T> T parse(String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw Failure.usage((option.length() == 1 ? "-" : "--") + option + ": " + e.getMessage());
    }
  }
}
