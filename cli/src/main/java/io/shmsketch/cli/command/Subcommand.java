package io.shmsketch.cli.command;

import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import picocli.CommandLine.ParentCommand;

/**
 * The base of every subcommand. Picocli fills in the annotated fields and calls {@link #call},
 * which shows progress while the subcommand runs, and writes its output if it succeeds.
 */
public abstract class Subcommand implements Callable<Integer> {
  @ParentCommand private Supplier<Streams> parent;

  /**
   * Does the work. A problem is thrown, as a {@link Failure} where the message is the command's.
   */
  protected abstract void run(Streams streams, Progress progress) throws IOException;

  /** Returns whether the command prints as it goes, so that progress would get in its way. */
  protected boolean printsAsItGoes() {
    return false;
  }

  @Override
  public final Integer call() throws IOException {
    Streams streams = parent.get();
    boolean visible = streams.showsProgress() && !(printsAsItGoes() && streams.printsToTerminal());
    try (Progress progress = new Progress(streams.err(), visible)) {
      run(streams, progress);
      streams.out().flush();
      return 0;
    } finally {
      streams.out().discard();
    }
  }

  /** See {@link Failure#parseOption}. */
  public static <T> T parseOption(String option, String text, Function<String, T> parser) {
    return Failure.parseOption(option, text, parser);
  }
}
