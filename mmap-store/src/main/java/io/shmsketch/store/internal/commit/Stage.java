package io.shmsketch.store.internal.commit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * The hidden directory of a store where its commits wait for the disk. It also keeps the manifest
 * of the last durable commit, so that a reader needs no access to the disk's directory.
 */
public record Stage(Path directory) {
  /** The last commit, and the last that is on the disk. They may be the same. */
  public record Commits(Manifest last, Manifest durable) {}

  static Stage of(Path store) {
    return new Stage(store.resolve(".staged"));
  }

  /** Reads what a store has committed, from any process. The saved directory serves as well. */
  public static Optional<Commits> read(Path store) throws IOException {
    Stage stage = of(store);
    boolean isLive = CommitLink.existsIn(store);
    Optional<Manifest> newest = newestManifest(isLive ? stage.directory : store);
    if (!isLive || !Files.exists(stage.durableFile())) {
      return newest.map(manifest -> new Commits(manifest, manifest));
    }
    Manifest durable = Manifest.read(stage.durableFile());
    return Optional.of(
        new Commits(
            newest.filter(staged -> staged.timeMillis() >= durable.timeMillis()).orElse(durable),
            durable));
  }

  /** The owner may remove a generation under the reader, but only when a newer one exists. */
  private static Optional<Manifest> newestManifest(Path parent) throws IOException {
    Optional<Generation> newest = Generation.newestIn(parent);
    while (newest.isPresent()) {
      try {
        return Optional.of(newest.get().manifest());
      } catch (NoSuchFileException removed) {
        Generation gone = newest.get();
        newest = Generation.newestIn(parent).filter(next -> !next.equals(gone));
      }
    }
    return Optional.empty();
  }

  Generation generation(long number) {
    return new Generation(directory, number);
  }

  /** Removes a generation that has reached the disk. This needs no free space. */
  void removeSaved(Generation staged) throws IOException {
    Files.move(staged.manifestFile(), durableFile(), StandardCopyOption.ATOMIC_MOVE);
    staged.remove();
  }

  /** Records which commit is on the disk, for a stage that may have been lost. */
  void noteDurable(Manifest manifest) throws IOException {
    Path unfinished = directory.resolve("durable.tmp");
    Files.deleteIfExists(unfinished);
    manifest.write(unfinished);
    Files.move(unfinished, durableFile(), StandardCopyOption.ATOMIC_MOVE);
  }

  private Path durableFile() {
    return directory.resolve("durable");
  }
}
