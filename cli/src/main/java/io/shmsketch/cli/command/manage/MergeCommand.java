package io.shmsketch.cli.command.manage;

import io.shmsketch.KeyType;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/**
 * Adds whole sketches to another. A merge cannot be undone, so every source is checked before the
 * first is added.
 */
@Command(
    name = "merge",
    description = "Adds the sources to TARGET, which is created like them if it is missing.")
public final class MergeCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "TARGET", description = "The sketch that changes.")
  private Path target = Path.of("");

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "SOURCE",
      description = "Sketches with the same parameters.")
  private List<Path> sources = new ArrayList<>();

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    requireDistinctFiles();
    try (Sketch merged = SketchFile.at(target).openOrCreate(commonSpec())) {
      for (int i = 0; i < sources.size(); i++) {
        try (Sketch source = SketchFile.at(sources.get(i)).openReadOnly(Sketch.class)) {
          ((Mergeable) merged).merge(source);
        } catch (IOException | IllegalStateException e) {
          throw new Failure(
              "cannot merge %s: %s (%s of %s sources were merged)"
                  .formatted(sources.get(i), Failure.describe(e), i, sources.size()));
        }
      }
    }
  }

  /** A file that came twice, by whatever paths or links, would have its counts added twice. */
  private void requireDistinctFiles() throws IOException {
    Map<Object, Path> seen = new HashMap<>();
    for (Path source : sources) {
      Path earlier = seen.put(identityOf(source), source);
      if (earlier != null) {
        throw Failure.usage(
            earlier + " and " + source + " are the same file; name each source once");
      }
    }
    Path source = Files.exists(target) ? seen.get(identityOf(target)) : null;
    if (source != null) {
      throw Failure.usage(source + " is both the target and a source");
    }
  }

  private static Object identityOf(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }

  private SketchSpec<?> commonSpec() throws IOException {
    SketchSpec<?> spec = specOf(Files.exists(target) ? target : sources.get(0));
    for (Path source : sources) {
      SketchSpec<?> other = specOf(source);
      try {
        spec.requireMerges(other);
      } catch (SpecMismatchException e) {
        throw new Failure(source + ": " + e.getMessage());
      }
      // The first declared key type binds the later sources, so they agree with each other too.
      if (spec.keyType() == KeyType.UNDECLARED && other.keyType() != KeyType.UNDECLARED) {
        spec = other.keyType() == KeyType.TEXT ? spec.textKeys() : spec.longKeys();
      }
    }
    return spec;
  }

  private static SketchSpec<?> specOf(Path file) throws IOException {
    try (Sketch sketch = SketchFile.at(file).openReadOnly(Sketch.class)) {
      if (!(sketch instanceof Mergeable)) {
        throw new Failure(
            file + " has type " + sketch.spec().typeName() + ", which does not merge");
      }
      return sketch.spec();
    }
  }
}
