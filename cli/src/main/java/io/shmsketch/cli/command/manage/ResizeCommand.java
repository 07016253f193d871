package io.shmsketch.cli.command.manage;

import io.shmsketch.SketchSpec;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.SketchFile;
import java.io.IOException;

/** Changes the capacity of an exact table, a sorted set or a Stream-Summary. */
public final class ResizeCommand extends FileCommand {
  private final Argument<String> capacity =
      usage.option("--capacity", "N", "The new capacity.").required();

  public ResizeCommand() {
    super(
        "Resizes an exact table, a sorted set or a Stream-Summary, and loses no update meanwhile.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    long keys =
        parseOption(
            "capacity",
            capacity.get(),
            text -> Numbers.inRange("it", Numbers.integer(text), 1, SketchSpec.MAX_SIZE_IN_BYTES));
    SketchFile.at(file()).resize(keys);
  }
}
