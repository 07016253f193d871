package io.shmsketch.cli.command.manage;

import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.SketchFile;
import java.io.IOException;

/** Shrinks the file of an exact table to fit the keys that it holds now. */
public final class CompactCommand extends FileCommand {
  public CompactCommand() {
    super("Shrinks the file of an exact table to fit its keys, and loses no update meanwhile.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    SketchFile.at(file()).compact();
  }
}
