package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "verify",
    description = "Checks a sketch's header, its checksum if it has one, and its structure.")
final class VerifyCommand extends FileCommand {
  @Override
  void run(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openForReading()) {
      try {
        sketch.verify();
      } catch (SketchFormatException e) {
        throw new Failure(file + ": " + e.getMessage());
      }
    }
    streams.out().text(file + ": ok").endLine();
  }
}
