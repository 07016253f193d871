package io.shmsketch.cli;

import io.shmsketch.KeyType;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "merge",
    description = "Adds the sources to TARGET, which is created like them if it is missing.")
final class MergeCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "TARGET", description = "The sketch that changes.")
  private Path target = Path.of("");

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "SOURCE",
      description = "Sketches with the same parameters.")
  private List<Path> sources = new ArrayList<>();

  @Override
  void run(Streams streams, Progress progress) throws IOException {
    Spec<?> spec = specOf(Files.exists(target) ? target : sources.get(0));
    for (Path source : sources) { // all of them, before anything changes
      if (Files.exists(target) && Files.isSameFile(source, target)) {
        throw Failure.usage(source + " is both the target and a source");
      }
      Spec<?> other = specOf(source);
      try {
        spec.requireMerges(other);
      } catch (SpecMismatchException e) {
        throw new Failure(source + ": " + e.getMessage());
      }
      // So that the sources must agree with each other too.
      spec = spec.keyType() == KeyType.UNDECLARED ? other : spec;
    }
    try (Sketch merged = SketchFile.at(target).openOrCreate(spec)) {
      for (Path source : sources) {
        try (Sketch other = SketchFile.at(source).openReadOnly(Sketch.class)) {
          ((Mergeable) merged).merge(other);
        }
      }
    }
  }

  private static Spec<?> specOf(Path file) throws IOException {
    try (Sketch sketch = SketchFile.at(file).openReadOnly(Sketch.class)) {
      if (!(sketch instanceof Mergeable)) {
        throw new Failure(
            file + " has type " + sketch.spec().typeName() + ", which does not merge");
      }
      return (Spec<?>) sketch.spec();
    }
  }
}
