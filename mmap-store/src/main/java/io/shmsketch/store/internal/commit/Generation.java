package io.shmsketch.store.internal.commit;

import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.store.internal.naming.Permissions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The directory that holds one commit: a snapshot of each sketch, and a {@link Manifest}. It is
 * filled under a temporary name and published by one rename, and its files never change.
 *
 * @param number orders the commits of a store, and is part of the directory's name
 */
record Generation(Path parent, long number) {
  private static final String PREFIX = "commit-";
  private static final String UNFINISHED = ".commit.tmp";

  /** Puts the files of a generation into a directory. */
  interface Content {
    void writeTo(Path directory) throws IOException;
  }

  /** Returns the generation with the greatest number in a directory, which need not exist. */
  static Optional<Generation> newestIn(Path parent) throws IOException {
    return allIn(parent).stream().max(Comparator.comparingLong(Generation::number));
  }

  /** Removes every other generation beside this one, finished or not. */
  void removeOthers() throws IOException {
    removeDirectory(parent.resolve(UNFINISHED));
    for (Generation other : allIn(parent)) {
      if (other.number != number) {
        other.remove();
      }
    }
  }

  Path directory() {
    return parent.resolve(PREFIX + number);
  }

  Path manifestFile() {
    return directory().resolve(Manifest.FILE);
  }

  Manifest manifest() throws IOException {
    return Manifest.read(manifestFile());
  }

  Path fileOf(String name) {
    return FileNames.sketch(directory(), name);
  }

  /** Checks every file against its checksum. */
  void verify() throws IOException {
    for (String name : manifest().names()) {
      ExactCopies.verify(fileOf(name));
    }
  }

  /** Makes the generation. A failure leaves nothing of it, and a kill only the temporary name. */
  void create(int mode, Content content) throws IOException {
    Path unfinished = parent.resolve(UNFINISHED);
    try {
      removeDirectory(unfinished);
      Permissions.createDirectory(unfinished, mode, null);
      content.writeTo(unfinished);
      Files.move(unfinished, directory(), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      removeDirectory(unfinished);
    }
  }

  /** As {@link #create}, with every file on the disk before the generation has its name. */
  void createDurably(int mode, Content content) throws IOException {
    create(
        mode,
        directory -> {
          content.writeTo(directory);
          for (Path file : filesIn(directory)) {
            try (Descriptor written = Descriptor.open(file, false)) {
              written.force();
            }
          }
          Descriptor.forceDirectoryOf(directory.resolve(Manifest.FILE));
        });
  }

  /** Makes this generation's name durable, and only then removes the older ones. */
  void supersedeOthers() throws IOException {
    Descriptor.forceDirectoryOf(directory());
    removeOthers();
  }

  /** Checks each copy, since a damaged commit must never take the place of a good one. */
  void copyTo(Path target) throws IOException {
    Manifest manifest = manifest();
    for (String name : manifest.names()) {
      Path copy = Files.copy(fileOf(name), FileNames.sketch(target, name));
      Permissions.require(fileOf(name)).applyTo(copy);
      ExactCopies.verify(copy);
    }
    manifest.write(target.resolve(Manifest.FILE));
  }

  void remove() throws IOException {
    removeDirectory(directory());
  }

  private static List<Generation> allIn(Path parent) throws IOException {
    return filesIn(parent).stream()
        .map(file -> String.valueOf(file.getFileName()))
        .filter(name -> name.startsWith(PREFIX) && name.matches(PREFIX + "[1-9][0-9]{0,17}"))
        .filter(name -> !Files.isRegularFile(parent.resolve(name)))
        .map(name -> new Generation(parent, Long.parseLong(name.substring(PREFIX.length()))))
        .toList();
  }

  private static void removeDirectory(Path directory) throws IOException {
    for (Path file : filesIn(directory)) {
      Files.deleteIfExists(file);
    }
    Files.deleteIfExists(directory);
  }

  /** Lists a directory, which is empty if it does not exist. */
  static List<Path> filesIn(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.toList();
    } catch (NoSuchFileException absent) {
      return List.of();
    }
  }
}
