package io.shmsketch.cli.command.manage;

import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.SketchFile;
import java.io.IOException;

/** Empties a sketch that programs may be using. */
public final class ResetCommand extends FileCommand {
  public ResetCommand() {
    super("Atomically replaces a sketch by an empty one with the same parameters.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    SketchFile.at(file()).reset();
  }
}
