package io.shmsketch.cli.command.manage;

import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import picocli.CommandLine.Command;

/** Rebuilds an exact table without the keys that have been removed from it. */
@Command(
    name = "compact",
    description = "Frees the space of removed keys, and loses no update meanwhile.")
public final class CompactCommand extends FileCommand {
  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    SketchFile.at(file).compact();
  }
}
