package io.shmsketch.cli.command.manage;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Copies a sketch that other processes may be updating. */
@Command(
    name = "snapshot",
    description =
        "Writes a checksummed copy of a live sketch, or of each in a directory, without blocking writers.")
public final class SnapshotCommand extends FileCommand {
  @Parameters(
      index = "1",
      paramLabel = "OUT",
      description =
          "A new file or an earlier snapshot of this sketch; for a directory, another directory.")
  private Path out = Path.of("");

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    if (Files.isDirectory(file)) {
      try (SketchStore store = SketchStore.openReadOnly(file)) {
        store.snapshotAll(out);
      }
      return;
    }
    try (Sketch sketch = openReadOnly()) {
      SketchFile.at(out).writeSnapshotOf(sketch);
    }
  }
}
