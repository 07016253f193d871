package io.shmsketch.benchmarks.report;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * The file of results for this version of Java. Each result is appended as soon as it is measured,
 * and the last of a name counts. So a failure loses nothing, and a partial run replaces only its
 * own rows.
 */
public final class Results {
  private static final Path DIRECTORY = Path.of("benchmarks", "results");
  private static final int JAVA = Runtime.version().feature();

  private Results() {}

  /** Prints a result and saves it. */
  public static void save(Result result) {
    System.out.printf(
        "%-70s %10s  %s  %s  %s%n",
        result.name(),
        Report.number(result.value()),
        result.forks(),
        Report.bytes(result.space()),
        result.facts());
    try {
      Files.createDirectories(DIRECTORY);
      Files.writeString(
          fileOf(JAVA), result.line() + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Saves a cell of a table. */
  public static void save(String table, String row, String column, double value) {
    save(Result.inTable(table, row, column, value));
  }

  /** Returns everything that has been saved, the oldest first. */
  public static List<Result> load() throws IOException {
    return load(JAVA);
  }

  /** As {@link #load()}, for any version of Java. */
  public static List<Result> load(int java) throws IOException {
    return Files.exists(fileOf(java))
        ? Files.readAllLines(fileOf(java)).stream().map(Result::parse).toList()
        : List.of();
  }

  private static Path fileOf(int java) {
    return DIRECTORY.resolve("java-" + java + ".tsv");
  }
}
