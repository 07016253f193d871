package io.shmsketch.cli.command.manage;

import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.SketchFile;
import java.io.IOException;

/** Rebuilds an exact table without the keys that have been removed from it. */
public final class CompactCommand extends FileCommand {
  public CompactCommand() {
    super("Frees the space of removed keys, and loses no update meanwhile.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    SketchFile.at(file()).compact();
  }
}
