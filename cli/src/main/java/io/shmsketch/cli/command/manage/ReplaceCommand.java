package io.shmsketch.cli.command.manage;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Swaps a sketch that was built elsewhere in for one that programs are using. */
@Command(
    name = "replace",
    description =
        "Atomically makes LIVE a copy of NEW. Running commands and followers move on to it.")
public final class ReplaceCommand extends Subcommand {
  @Parameters(
      index = "0",
      paramLabel = "LIVE",
      description = "The sketch that is replaced, or created.")
  private Path live = Path.of("");

  @Parameters(
      index = "1",
      paramLabel = "NEW",
      description = "The sketch to copy, which stays as it is.")
  private Path source = Path.of("");

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = SketchFile.at(source).openReadOnly(Sketch.class)) {
      if (Files.exists(live) && Files.isSameFile(live, source)) {
        throw Failure.usage(live + " and " + source + " are the same file");
      }
      sketch.verify();
      SketchFile.at(live).replace(sketch);
    }
  }
}
