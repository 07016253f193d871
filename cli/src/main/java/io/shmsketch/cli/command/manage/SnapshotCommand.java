package io.shmsketch.cli.command.manage;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Copies a sketch that other processes may be updating. */
public final class SnapshotCommand extends FileCommand {
  private final Argument<Path> out =
      usage
          .operand(
              Path.class,
              "OUT",
              "A new file or an earlier snapshot of this sketch; for a directory, another directory.")
          .required();

  public SnapshotCommand() {
    super(
        "Writes a checksummed copy of a live sketch, or of each in a directory, without blocking writers.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    if (Files.isDirectory(file())) {
      try (SketchStore store = SketchStore.openReadOnly(file())) {
        store.snapshotAll(out.get());
      }
      return;
    }
    try (Sketch sketch = openReadOnly()) {
      SketchFile.at(out.get()).writeSnapshotOf(sketch);
    }
  }
}
