package io.shmsketch.cli.command.manage;

import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;

/**
 * Deletes a sketch in such a way that the processes that use it notice, which {@code rm} does not.
 */
public final class DeleteCommand extends FileCommand {
  public DeleteCommand() {
    super("Deletes a sketch with its automatic snapshot, and tells the processes that use it.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    if (!SketchFile.at(file()).delete()) {
      throw new NoSuchFileException(file().toString());
    }
  }
}
