package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Escapes;
import java.io.IOException;

/** Reads a whole sketch, and fails if it is damaged. */
public final class VerifyCommand extends FileCommand {
  public VerifyCommand() {
    super("Checks a sketch's header, its checksum if it has one, and its structure.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openReadOnly()) {
      try {
        sketch.verify();
      } catch (SketchFormatException e) {
        throw new Failure(file() + ": " + e.getMessage());
      }
    }
    streams.out().text(Escapes.escape(file().toString()) + ": ok").endLine();
  }
}
