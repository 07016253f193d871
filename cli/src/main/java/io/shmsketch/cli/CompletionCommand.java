package io.shmsketch.cli;

import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Completion;

/** Prints the script that teaches a shell the other subcommands. */
final class CompletionCommand extends Subcommand {
  CompletionCommand() {
    super("Prints a completion script for bash and zsh.");
  }

  @Override
  protected void run(Streams streams, Progress progress) {
    streams.out().text(Completion.script(Commands.usages()));
  }
}
