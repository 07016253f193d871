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
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Adds whole sketches to another. A merge cannot be undone, so every source is checked before the
 * first is added.
 */
public final class MergeCommand extends Subcommand {
  private final Argument<Path> target =
      usage.operand(Path.class, "TARGET", "The sketch that changes.").required();

  private final Argument<Path> sources =
      usage.operand(Path.class, "SOURCE", "Sketches that merge into it.").required().repeated();

  public MergeCommand() {
    super("Adds the sources to TARGET, which is created like them if it is missing.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    requireDistinctFiles();
    try (Sketch merged = SketchFile.at(target.get()).openOrCreate(commonSpec())) {
      List<Path> files = sources.all();
      for (int i = 0; i < files.size(); i++) {
        try (Sketch source = SketchFile.at(files.get(i)).openReadOnly(Sketch.class)) {
          ((Mergeable) merged).merge(source);
        } catch (IOException | IllegalStateException e) {
          throw new Failure(
              "cannot merge %s: %s (%s of %s sources were merged)"
                  .formatted(files.get(i), Failure.describe(e), i, files.size()));
        }
      }
    }
  }

  /** A file that came twice, by whatever paths or links, would have its counts added twice. */
  private void requireDistinctFiles() throws IOException {
    Map<Object, Path> seen = new HashMap<>();
    for (Path source : sources.all()) {
      Path earlier = seen.put(identityOf(source), source);
      if (earlier != null) {
        throw Failure.usage(
            earlier + " and " + source + " are the same file; name each source once");
      }
    }
    Path source = Files.exists(target.get()) ? seen.get(identityOf(target.get())) : null;
    if (source != null) {
      throw Failure.usage(source + " is both the target and a source");
    }
  }

  private static Object identityOf(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }

  private SketchSpec<?> commonSpec() throws IOException {
    Path model = Files.exists(target.get()) ? target.get() : coarsestSource();
    SketchSpec<?> spec = specOf(model);
    if (!Mergeable.class.isAssignableFrom(spec.type().handleClass())) {
      throw new Failure(model + " has type " + spec.typeName() + ", which does not merge");
    }
    for (Path source : sources.all()) {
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

  /** Some sketches merge one way only, as a HyperLogLog does into one of a lower precision. */
  private Path coarsestSource() throws IOException {
    Path coarsest = sources.get();
    SketchSpec<?> spec = specOf(coarsest);
    for (Path source : sources.all()) {
      SketchSpec<?> other = specOf(source);
      if (!takes(spec, other) && takes(other, spec)) {
        coarsest = source;
        spec = other;
      }
    }
    return coarsest;
  }

  private static boolean takes(SketchSpec<?> target, SketchSpec<?> source) {
    try {
      target.requireMerges(source);
      return true;
    } catch (SpecMismatchException unlike) {
      return false;
    }
  }

  private static SketchSpec<?> specOf(Path file) throws IOException {
    try (Sketch sketch = SketchFile.at(file).openReadOnly(Sketch.class)) {
      return sketch.spec();
    }
  }
}
