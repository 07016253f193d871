package io.shmsketch.cli.command.manage;

import io.shmsketch.SketchSpec;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Changes the capacity of a sketch that holds its keys. */
@Command(
    name = "resize",
    description =
        "Gives a sketch that holds its keys another capacity, and loses no update meanwhile.")
public final class ResizeCommand extends FileCommand {
  @Option(
      names = "--capacity",
      required = true,
      paramLabel = "N",
      description = "The new capacity.")
  private String capacity = "";

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    long keys =
        parseOption(
            "capacity",
            capacity,
            text -> Numbers.inRange("it", Numbers.integer(text), 1, SketchSpec.MAX_SIZE_IN_BYTES));
    SketchFile.at(file).resize(keys);
  }
}
