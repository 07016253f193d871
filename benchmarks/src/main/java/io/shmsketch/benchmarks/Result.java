package io.shmsketch.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One measurement.
 *
 * @param value nanoseconds per operation, unless its name says otherwise
 * @param bytes allocated per operation, or -1
 */
record Result(String name, double value, long bytes, String facts) {
  Result(String name, double value, String facts) {
    this(name, value, -1, facts);
  }

  static Path file(Path directory, int javaVersion) {
    return directory.resolve("java" + javaVersion + ".tsv");
  }

  static Map<String, Result> load(Path file) throws IOException {
    Map<String, Result> results = new LinkedHashMap<>();
    for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
      String[] fields = line.split("\t", -1);
      results.put(
          fields[0],
          new Result(
              fields[0], Double.parseDouble(fields[1]), Long.parseLong(fields[2]), fields[3]));
    }
    return results;
  }

  /** Adds results to a file, in place of any earlier ones of the same names. */
  static void save(Path file, List<Result> fresh) throws IOException {
    Map<String, Result> results = load(file);
    fresh.forEach(result -> results.put(result.name, result));
    Files.createDirectories(Objects.requireNonNull(file.toAbsolutePath().getParent()));
    Files.write(
        file,
        results.values().stream()
            .map(r -> r.name + "\t" + r.value + "\t" + r.bytes + "\t" + r.facts)
            .toList());
  }
}
