package io.shmsketch.cli.command.manage;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Swaps a sketch that was built elsewhere in for one that programs are using. */
public final class ReplaceCommand extends Subcommand {
  private final Argument<Path> live =
      usage.operand(Path.class, "LIVE", "The sketch that is replaced, or created.").required();

  private final Argument<Path> source =
      usage.operand(Path.class, "NEW", "The sketch to copy, which stays as it is.").required();

  public ReplaceCommand() {
    super("Atomically makes LIVE a copy of NEW. Running commands and followers move on to it.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = SketchFile.at(source.get()).openReadOnly(Sketch.class)) {
      if (Files.exists(live.get()) && Files.isSameFile(live.get(), source.get())) {
        throw Failure.usage(live.get() + " and " + source.get() + " are the same file");
      }
      sketch.verify();
      SketchFile.at(live.get()).replace(sketch);
    }
  }
}
