package io.shmsketch.store;

import io.shmsketch.Sketch;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.internal.type.Spec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** Writes snapshots, and keeps those of one sketch in a store's snapshot directory. */
record Snapshots(Path live, Path snapshot) {
  /** In a store's directory, a symbolic link to its snapshot directory. */
  private static final String LINK = ".snapshots";

  /** Makes every user of {@code store} restore from, and delete in, {@code snapshots}. */
  static void link(Path store, Path snapshots) throws IOException {
    if (Files.isSameFile(store, snapshots)) {
      throw new IllegalArgumentException("snapshots need a directory of their own: " + snapshots);
    }
    Path link = store.resolve(LINK);
    try {
      Files.createSymbolicLink(link, snapshots.toRealPath());
    } catch (FileAlreadyExistsException e) {
      if (!Files.exists(link) || !Files.isSameFile(link, snapshots)) {
        throw new FileSystemException(
            link.toString(),
            null,
            "the store keeps its snapshots elsewhere; remove this link to change that");
      }
    }
  }

  static Optional<Path> directoryOf(Path store) throws IOException {
    Path link = store.resolve(LINK);
    return Files.isSymbolicLink(link) ? Optional.of(link.toRealPath()) : Optional.empty();
  }

  static Optional<Snapshots> of(Path live) throws IOException {
    return directoryOf(FileNames.directoryOf(live))
        .map(directory -> new Snapshots(live, directory.resolve(live.getFileName())));
  }

  /**
   * Publishes a snapshot at {@code target}, over an earlier snapshot of the same sketch.
   *
   * @param model the file whose permissions a snapshot gets
   * @param disposable the creation id of another sketch whose snapshot may be overwritten
   */
  static void write(Sketch source, Path target, FileAccess access, Path model, long disposable)
      throws IOException {
    FileIdentity origin = SketchCopies.identityOf(source);
    Optional<Header> earlier = Names.header(target);
    if (earlier.isPresent()) {
      requireOverwritable(target, earlier.get().identity(), origin, disposable);
    }
    long began = System.currentTimeMillis();
    Spec<?> spec = SketchCopies.specOfCopy(source);
    try (Draft draft = Draft.create(target, spec.sizeInBytes(), Mapping.Use.CONFINED_WRITE)) {
      access.grant(draft.path(), model);
      draft.copy(
          source,
          new Header(spec, new FileIdentity(origin.creationId(), draft.token(), began)),
          false);
      Names.publish(
          target,
          draft,
          current -> {
            FileIdentity other = current.header().identity();
            requireOverwritable(target, other, origin, disposable);
            // One that began later and finished first holds more than this one.
            return other.snapshotMillis() <= began
                || other.snapshotMillis() > System.currentTimeMillis();
          });
    }
  }

  private static void requireOverwritable(
      Path target, FileIdentity other, FileIdentity source, long disposable)
      throws FileAlreadyExistsException {
    boolean related = other.creationId() == source.creationId() || other.creationId() == disposable;
    if (!related || other.snapshotMillis() == 0 || other.fileId() == source.fileId()) {
      throw new FileAlreadyExistsException(
          target.toString(),
          null,
          "it is not an earlier snapshot of this sketch; move or delete it, or choose another name");
    }
  }

  void save(Sketch source, FileAccess access) throws IOException {
    long deleted = deletedId();
    if (SketchCopies.identityOf(source).creationId() == deleted) {
      throw new IOException(live + ": its deletion has not finished; delete it again");
    }
    write(source, snapshot, access, live, deleted);
  }

  /** Returns the creation id of the sketch that a restore would bring back. */
  Optional<Long> restorableId() throws IOException {
    long deleted = deletedId();
    return creationId(snapshot).filter(id -> id != deleted);
  }

  /** Puts the snapshot in place of a missing or torn file. Returns false if there is none. */
  boolean restore(FileAccess access) throws IOException {
    Optional<Long> id = restorableId();
    Optional<Long> tornId = creationId(live);
    if (id.isEmpty() || (tornId.isPresent() && !tornId.equals(id))) {
      return false;
    }
    try (Sketch source =
        SketchFile.attach(snapshot, Mapping.Use.CONFINED_READ, Sketch.class, null)) {
      FileIdentity origin = SketchCopies.identityOf(source);
      Spec<?> spec = SketchCopies.specOfCopy(source);
      try (Draft draft = Draft.create(live, spec.sizeInBytes(), Mapping.Use.CONFINED_WRITE)) {
        access.grant(draft.path(), snapshot);
        FileIdentity restored =
            new FileIdentity(origin.creationId(), draft.token(), origin.snapshotMillis());
        draft.copy(source, new Header(spec, restored), true);
        Names.publish(
            live,
            draft,
            current ->
                current.header().spec().layout().crashEffect() == CrashEffect.TORN
                    && !Seal.writtenUnderThisBoot(current.memory()));
      }
      if (deletedId() == origin.creationId()) { // a delete overtook this restore
        Names.delete(
            live, current -> current.header().identity().creationId() == origin.creationId());
      }
    }
    return true;
  }

  /**
   * Deletes the live sketch and its snapshot. The creation id is recorded first, so that a snapshot
   * that is published late, or outlives a kill here, is never restored.
   */
  boolean delete() throws IOException {
    Optional<Long> restorable = restorableId();
    Optional<Long> id = creationId(live).or(() -> restorable);
    if (id.isPresent()) {
      try (FileChannel marker =
          FileChannel.open(marker(), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        marker.write(ByteBuffer.allocate(Long.BYTES).putLong(0, id.get()));
        marker.force(true);
      }
      Draft.forceDirectoryOf(snapshot);
    }
    boolean hadSnapshot = Names.delete(snapshot, any -> true);
    return Names.delete(live, any -> true) || hadSnapshot;
  }

  /** Returns the creation id of the sketch last deleted under this name, or -1. */
  private long deletedId() throws IOException {
    try (InputStream in = Files.newInputStream(marker())) {
      byte[] bytes = in.readNBytes(Long.BYTES);
      return bytes.length == Long.BYTES ? ByteBuffer.wrap(bytes).getLong() : -1;
    } catch (NoSuchFileException never) {
      return -1;
    }
  }

  static Optional<Long> creationId(Path file) throws IOException {
    return Names.header(file).map(header -> header.identity().creationId());
  }

  private Path marker() {
    return snapshot.resolveSibling("." + snapshot.getFileName() + ".deleted");
  }
}
