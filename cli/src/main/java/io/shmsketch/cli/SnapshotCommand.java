package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "snapshot",
    description = "Writes a checksummed copy of a live sketch, without blocking its writers.")
final class SnapshotCommand extends FileCommand {
  @Parameters(
      index = "1",
      paramLabel = "OUT",
      description = "A new file, or an earlier snapshot of this sketch.")
  private Path out = Path.of("");

  @Override
  void run(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openForReading()) {
      SketchFile.at(out).writeSnapshotOf(sketch);
    }
  }
}
