package io.shmsketch.cli.command;

import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Command;
import io.shmsketch.cli.usage.Usage;
import java.io.IOException;
import java.util.function.Function;

/**
 * The base of every subcommand. Its fields declare its arguments in {@link #usage}. Once those have
 * their values, {@link #call} shows progress while it runs, and writes its output if it succeeds.
 */
public abstract class Subcommand implements Command {
  protected final Usage usage;

  protected Subcommand(String description) {
    usage = new Usage(description);
  }

  @Override
  public final Usage usage() {
    return usage;
  }

  /**
   * Does the work. A problem is thrown, as a {@link Failure} where the message is the command's.
   */
  protected abstract void run(Streams streams, Progress progress) throws IOException;

  /** Returns whether the command prints as it goes, so that progress would get in its way. */
  protected boolean printsAsItGoes() {
    return false;
  }

  @Override
  public final void call(Streams streams) throws IOException {
    boolean visible = streams.showsProgress() && !(printsAsItGoes() && streams.printsToTerminal());
    try (Progress progress = new Progress(streams.err(), visible)) {
      run(streams, progress);
      streams.out().flush();
    } finally {
      streams.out().discard();
    }
  }

  /** See {@link Failure#parseOption}. */
  public static <T> T parseOption(String option, String text, Function<String, T> parser) {
    return Failure.parseOption(option, text, parser);
  }
}
