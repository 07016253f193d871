package io.shmsketch.store.internal.commit;

import io.shmsketch.SketchFormatException;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.Housekeeper;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.store.internal.naming.Sweeper;
import io.shmsketch.store.internal.snapshot.SnapshotDirectory;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Puts a store back to its last commit, under the {@link OwnerLock}.
 *
 * <ol>
 *   <li>Refuse a store whose sketches no commit accounts for, and mark any other with the {@link
 *       CommitLink}.
 *   <li>On the first run, save an empty commit. A kill before the caller's first commit is then
 *       undone like any other.
 *   <li>Choose the newest commit: the staged one if it is whole, or else the one on the disk.
 *   <li>Check the files that are needed. A damaged commit is an error that changes no sketch.
 *   <li>Delete each sketch that the commit lacks, and replace each that differs from it.
 * </ol>
 *
 * No step changes the commit that was chosen, or trusts what an earlier resume did. So after a kill
 * at any step, the next resume simply starts again.
 */
record Resumption(Path live, Path saved, int directoryMode) {
  /** Returns the commit that the store now equals. */
  Generation run() throws IOException {
    Stage stage = Stage.of(live);
    Optional<Generation> found = Generation.newestIn(saved);
    requireNothingToLose(found.isPresent());
    CommitLink.create(live, saved);
    Generation durable = found.isPresent() ? found.get() : createEmpty();
    Manifest durableManifest = durable.manifest();
    Generation last = wholeStagedAfter(durable).orElse(durable);
    List<String> names = last.manifest().names();

    Sweeper.sweep(live, file -> {}); // This finishes any replacement that a kill cut short.
    List<String> changed = new ArrayList<>();
    for (String name : names) {
      if (!ExactCopies.isSame(FileNames.sketch(live, name), last.fileOf(name))) {
        ExactCopies.verify(last.fileOf(name));
        changed.add(name);
      }
    }

    durable.supersedeOthers();
    Permissions.createDirectory(stage.directory(), directoryMode, null);
    if (last.equals(durable)) {
      stage.generation(durable.number()).remove(); // A kill may have left it there too.
    }
    stage.generation(last.number()).removeOthers();
    stage.noteDurable(durableManifest);
    deleteAllBut(Set.copyOf(names));
    for (String name : changed) {
      ExactCopies.restore(last.fileOf(name), FileNames.sketch(live, name));
    }
    return last;
  }

  private void requireNothingToLose(boolean hasCommit) throws IOException {
    if (SnapshotDirectory.of(live).isPresent() || !sketchesIn(saved).isEmpty()) {
      throw new FileSystemException(
          live.toString(),
          saved.toString(),
          "a store cannot have both commits and ordinary snapshots; resume with two new directories");
    }
    boolean isLinked = CommitLink.existsIn(live);
    if (!isLinked && !sketchesIn(live).isEmpty()) {
      throw new FileSystemException(
          live.toString(),
          null,
          "it holds sketches that were never committed, and resuming would discard them; move them away, and put them back with restore if you know their position");
    }
    if (isLinked) {
      CommitLink.requireLeadsTo(live, saved);
    }
    if (isLinked
        && !hasCommit
        && (!sketchesIn(live).isEmpty()
            || Generation.newestIn(Stage.of(live).directory()).isPresent())) {
      throw new FileSystemException(
          saved.toString(),
          null,
          "it holds no commit of the store %s; bring that back, or remove the store to start afresh"
              .formatted(live));
    }
  }

  private Generation createEmpty() throws IOException {
    Generation first = new Generation(saved, 1);
    Manifest empty = new Manifest(new byte[0], System.currentTimeMillis(), List.of());
    // The directory may be new, and so may any above it that this process could have made.
    for (Path made = saved; isOursToForce(made.getParent()); ) {
      Descriptor.forceDirectoryOf(made);
      made = Descriptor.directoryOf(made);
    }
    first.createDurably(directoryMode, directory -> empty.write(directory.resolve(Manifest.FILE)));
    return first;
  }

  private static boolean isOursToForce(@Nullable Path directory) {
    return directory != null && Files.isWritable(directory) && Files.isReadable(directory);
  }

  /** Nothing forces a staged commit, so a power loss can tear one if the store is on a disk. */
  private Optional<Generation> wholeStagedAfter(Generation durable) throws IOException {
    Optional<Generation> staged =
        Generation.newestIn(Stage.of(live).directory())
            .filter(newest -> newest.number() > durable.number());
    try {
      if (staged.isPresent()) {
        staged.get().verify();
      }
      return staged;
    } catch (SketchFormatException | NoSuchFileException torn) {
      Housekeeper.warn(
          "the last commit of %s had not reached the disk whole, so an earlier one is resumed: %s"
              .formatted(live, torn.getMessage()));
      return Optional.empty();
    }
  }

  /** Also removes any file that a power loss has left without a header, and so without a claim. */
  private void deleteAllBut(Set<String> names) throws IOException {
    for (Path file : sketchesIn(live)) {
      Optional<NamedFile> current = Naming.peek(file);
      if (current.isPresent() && !current.get().bytes().resemblesSketch()) {
        Files.delete(file);
      } else if (!names.contains(FileNames.sketchName(file).orElseThrow())) {
        Naming.delete(file, any -> true);
      }
    }
  }

  private static List<Path> sketchesIn(Path directory) throws IOException {
    return Generation.filesIn(directory).stream()
        .filter(file -> FileNames.sketchName(file).isPresent() && Files.isRegularFile(file))
        .toList();
  }
}
