package io.shmsketch.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Scratch directories. */
public final class Directories {
  private Directories() {}

  /** Creates one on tmpfs where the machine has it. */
  public static Path createInMemory() throws IOException {
    Path shm = Path.of("/dev/shm");
    return Files.isDirectory(shm)
        ? Files.createTempDirectory(shm, "shmsketch")
        : Files.createTempDirectory("shmsketch");
  }

  public static List<String> names(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.map(file -> String.valueOf(file.getFileName())).sorted().toList();
    }
  }

  public static void delete(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
