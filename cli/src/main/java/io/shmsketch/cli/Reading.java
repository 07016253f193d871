package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@code info} found in one file: a measurement, or why there is none. */
record Reading(Path file, @Nullable Measurement measurement, String problem) {
  record Measurement(
      SketchSpec<?> spec, long bytes, Statistics statistics, Optional<Instant> snapshotTime) {}

  static Reading of(Path file) throws IOException {
    try (Sketch sketch = SketchFile.at(file).openReadOnly(Sketch.class)) {
      return new Reading(
          file,
          new Measurement(
              sketch.spec(), sketch.sizeInBytes(), sketch.statistics(), sketch.snapshotTime()),
          "");
    }
  }

  /** Reads every sketch of a store. One bad file does not hide the others. */
  static List<Reading> ofAll(Path directory) throws IOException {
    List<Reading> readings = new ArrayList<>();
    try (SketchStore store = SketchStore.openReadOnly(directory)) {
      for (String name : store.list()) {
        Path file = directory.resolve(name + ".sketch");
        try {
          readings.add(of(file));
        } catch (IOException | IllegalStateException e) {
          readings.add(new Reading(file, null, Failure.describe(e)));
        }
      }
    }
    return readings;
  }

  String name() {
    return String.valueOf(file.getFileName()).replaceFirst("\\.sketch$", "");
  }

  static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
