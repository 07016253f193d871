package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** A command on one sketch file. */
abstract class FileCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "FILE", description = "The sketch file.")
  Path file = Path.of("");

  final Sketch openForReading() throws IOException {
    return SketchFile.at(file).openReadOnly(Sketch.class);
  }

  final Sketch openForWriting() throws IOException {
    return SketchFile.at(file).open(Sketch.class);
  }

  /** Returns the sketch as a family that has what the command needs. */
  final <T> T as(Sketch sketch, Class<T> family, String needs) {
    if (!family.isInstance(sketch)) {
      throw unsupported(sketch, needs);
    }
    return family.cast(sketch);
  }

  final Failure unsupported(Sketch sketch, String needs) {
    return new Failure(file + " has type " + sketch.spec().typeName() + ", but " + needs);
  }
}
