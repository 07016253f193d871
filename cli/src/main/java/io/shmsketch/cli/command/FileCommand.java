package io.shmsketch.cli.command;

import io.shmsketch.Sketch;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** A subcommand whose first argument is the one sketch file that it works on. */
public abstract class FileCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "FILE", description = "The sketch file.")
  protected Path file = Path.of("");

  protected final Sketch openReadOnly() throws IOException {
    return SketchFile.at(file).openReadOnly(Sketch.class);
  }

  /** Casts the sketch to the type that the command needs, or fails with {@code needs} as reason. */
  protected final <T> T require(Sketch sketch, Class<T> type, String needs) {
    if (!type.isInstance(sketch)) {
      throw new Failure(file + " has type " + sketch.spec().typeName() + ", but " + needs);
    }
    return type.cast(sketch);
  }
}
