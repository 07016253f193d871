package io.shmsketch.cli;

import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine.Command;

@Command(
    name = "delete",
    description =
        "Deletes a sketch with its layers and automatic snapshot, and tells the processes that use it.")
final class DeleteCommand extends FileCommand {
  @Override
  void run(Streams streams, Progress progress) throws IOException {
    if (!SketchFile.at(file).delete()) {
      throw new NoSuchFileException(file.toString());
    }
  }
}
