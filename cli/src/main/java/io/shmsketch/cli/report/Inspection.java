package io.shmsketch.cli.report;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.text.FileNames;
import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.store.Commit;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What {@code info} found in one file.
 *
 * @param measurement the state of the sketch, or null if the file could not be read
 * @param problem why it could not be read; otherwise empty
 */
public record Inspection(Path file, @Nullable Measurement measurement, String problem) {
  /**
   * The state of a sketch at one moment.
   *
   * @param values what a quantile sketch holds, or null for another type or if it is empty
   */
  public record Measurement(
      SketchSpec<?> spec,
      long bytes,
      Statistics statistics,
      Optional<Instant> snapshotTime,
      @Nullable Distribution values) {
    private static final double[] QUANTILES = {0, 0.5, 0.9, 0.99, 0.999, 1};

    /** Returns the usual quantiles of the values. */
    Map<Double, Double> quantiles() {
      Map<Double, Double> quantiles = new LinkedHashMap<>();
      for (double q : QUANTILES) {
        quantiles.put(q, Objects.requireNonNull(values).quantile(q));
      }
      return quantiles;
    }
  }

  public static Inspection of(Path file) throws IOException {
    return of(file, (same, sketch) -> {});
  }

  /** Also passes the sketch to a reader, while it is open. */
  static Inspection of(Path file, BiConsumer<Path, Sketch> reader) throws IOException {
    try (Sketch sketch = SketchFile.at(file).openReadOnly(Sketch.class)) {
      reader.accept(file, sketch);
      Distribution values =
          sketch instanceof DistributionSketch numbers ? numbers.distribution() : null;
      return new Inspection(
          file,
          new Measurement(
              sketch.spec(),
              sketch.sizeInBytes(),
              sketch.statistics(),
              sketch.snapshotTime(),
              values == null || values.isEmpty() ? null : values),
          "");
    }
  }

  /** Returns why the sketch is not healthy, or nothing if it is. */
  public Optional<String> complaint() {
    if (measurement == null) {
      return Optional.of(problem);
    }
    Health health = measurement.statistics.health();
    return health.status() == Health.Status.OK
        ? Optional.empty()
        : Optional.of(file + ": " + word(health.status()) + ": " + health.advice());
  }

  /**
   * Reads every sketch file of a directory, in order of name. One bad file does not hide the
   * others, and one whose name a store would refuse is listed too.
   */
  public static List<Inspection> ofAll(Path directory) throws IOException {
    return ofAll(directory, (file, sketch) -> {});
  }

  static List<Inspection> ofAll(Path directory, BiConsumer<Path, Sketch> reader)
      throws IOException {
    List<Inspection> inspections = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, Inspection::isSketch)) {
      for (Path file : files) {
        try {
          FileNames.requireDecoded(file.toString());
          inspections.add(of(file, reader));
        } catch (NoSuchFileException deletedMeanwhile) {
          // It is no longer one of the directory's sketches.
        } catch (IOException
            | UncheckedIOException
            | IllegalArgumentException
            | IllegalStateException e) {
          inspections.add(new Inspection(file, null, Failure.describe(e)));
        }
      }
    }
    inspections.sort(Comparator.comparing(Inspection::name));
    return inspections;
  }

  /** Returns the last commit of a store, or of the store that a file is in, if it has commits. */
  public static Optional<Commit> lastCommitOf(Path path) throws IOException {
    Path directory = Files.isDirectory(path) ? path : path.toAbsolutePath().resolveSibling(".");
    if (!Files.isReadable(directory)) { // A file may be readable in a directory that is not.
      return Optional.empty();
    }
    try (SketchStore store = SketchStore.openReadOnly(directory)) {
      return store.lastCommit();
    }
  }

  private static boolean isSketch(Path file) {
    String name = String.valueOf(file.getFileName());
    return name.endsWith(".sketch") && !name.startsWith(".") && !Files.isDirectory(file);
  }

  String name() {
    return Labels.textOf(nameBytes());
  }

  /** As text, a name loses the bytes that the locale cannot decode. A URI spells out each one. */
  byte[] nameBytes() {
    String path = file.toUri().getRawPath();
    String name = path.substring(path.lastIndexOf('/') + 1).replaceFirst("\\.sketch$", "");
    return URLDecoder.decode(name.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1);
  }

  static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
