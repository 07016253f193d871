package io.shmsketch.store.internal.handles;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.memory.WriterSeat;
import io.shmsketch.internal.type.Lineage;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.MappedFile;
import io.shmsketch.store.internal.mapping.NameWatch;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.store.internal.naming.Turn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Replaces a file by a copy of another size, while processes are updating it. An ordinary
 * replacement copies first, which would lose their last updates, so this one stops the updates
 * first.
 *
 * <ol>
 *   <li>Reserve space for the copy. A failure or a kill here changes nothing.
 *   <li>{@link Freeze} the file, so that its writers wait, and have the structure stop those that
 *       are in the middle of an update. Readers go on.
 *   <li>Copy it. After a failure the freeze is withdrawn here, and after a kill or a stop by the
 *       next writer. The file is then as it was.
 *   <li>Publish the copy, by a CAS from this freeze's claim. That fails if the freeze was ever
 *       withdrawn, and the rebuild starts again. Otherwise every handle {@linkplain FileLineage
 *       follows}.
 * </ol>
 *
 * The model is rebuild.pml.
 */
public final class Rebuild {
  private final Path name;
  private final UnaryOperator<Spec<?>> change;

  private Rebuild(Path name, UnaryOperator<Spec<?>> change) {
    this.name = name;
    this.change = change;
  }

  /**
   * Rebuilds a sketch that holds its keys.
   *
   * @param opener opens it for writing, and restores it first if it is missing
   * @param change makes the new spec from the old
   */
  public static void run(
      Path name, OpenHandles.Opener<Sketch> opener, UnaryOperator<Spec<?>> change)
      throws IOException {
    Rebuild rebuild = new Rebuild(name, change);
    try {
      for (boolean done = false; !done; ) {
        Optional<Sketch> writer = ownSingleWriter(name);
        done = writer.isPresent() ? rebuild.attemptAs(writer.get()) : rebuild.attempt(opener);
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** A single-writer file cannot be opened for writing twice, so its writer's handle must serve. */
  private static Optional<Sketch> ownSingleWriter(Path name) throws IOException {
    for (MappedFile file : NameWatch.mappingsOf(name)) {
      Lineage lineage = file.lineage();
      if (lineage != null && file.memory().seat() != null && !file.memory().isClosed()) {
        return Optional.of(lineage.newest());
      }
    }
    return Optional.empty();
  }

  /** A single writer's updates cannot be stopped half-way, so this thread must be the one. */
  private boolean attemptAs(Sketch writer) throws IOException {
    WriterSeat seat = Objects.requireNonNull(SketchCopies.memoryOf(writer).seat());
    boolean borrowed = !seat.isMine();
    seat.require();
    try {
      return copy(writer);
    } finally {
      if (borrowed) {
        seat.release();
      }
    }
  }

  private boolean attempt(OpenHandles.Opener<Sketch> opener) throws IOException {
    try (Turn turn = Turn.take(name);
        NamedFile file = Naming.open(name, true)) {
      Optional<Opened<Sketch>> source =
          file.header().isOutdated()
              ? Optional.empty()
              : Opened.tryAttach(file, MapMode.CONFINED_WRITE, Sketch.class);
      if (source.isPresent()) {
        try (Sketch sketch = source.get().sketch()) {
          return copy(sketch);
        }
      }
    } catch (IOException e) {
      if (!(e instanceof NoSuchFileException) && !Opened.isTorn(e)) {
        throw e;
      }
    }
    opener.open().close(); // This restores or migrates it, or says what is wrong.
    return false;
  }

  /** Returns false if the rebuild must start again. */
  private boolean copy(Sketch source) throws IOException {
    Spec<?> wanted = plan(source);
    Permissions.requireMayRemove(name);
    Memory header = SketchCopies.memoryOf(source);
    Freeze.awaitEnd(header);
    try (Draft draft = Draft.create(name, Permissions.require(name), Claims::newRebuild)) {
      draft.reserve(wanted.sizeInBytes());
      try (Freeze freeze = Freeze.begin(header)) {
        if (!freeze.holds()) {
          return false;
        }
        SketchCopies.freeze(source);
        draft.fill(
            wanted,
            SketchCopies.identityOf(source),
            target -> SketchCopies.copyEntries(source, target));
        return Naming.publish(draft, now -> now != null && now.claim() == freeze.claim());
      }
    }
  }

  /** Returns the spec of the copy. What can be foreseen to fail does so before any writer waits. */
  private Spec<?> plan(Sketch source) {
    Spec<?> spec = (Spec<?>) source.spec();
    if (spec.layout().withCapacity(capacityOf(spec)).isEmpty()) {
      throw new UnsupportedOperationException(
          "%s has type %s, which cannot be resized or compacted; build a new sketch from the original data, and put it in place with replace"
              .formatted(name, spec.typeName()));
    }
    Spec<?> wanted = change.apply(spec);
    // A frequency sketch drops its lightest keys, and one that grows has room for any number.
    if (!(source instanceof FrequencySketch)
        && !spec.layout().grows()
        && capacityOf(wanted) < capacityOf(spec)) {
      long held = source.statistics().count();
      if (held > capacityOf(wanted)) {
        throw new SketchFullException(
            "%s holds %s keys, which is more than a capacity of %s"
                .formatted(name, held, capacityOf(wanted)));
      }
    }
    return wanted;
  }

  private static long capacityOf(Spec<?> spec) {
    return spec.parameters().getOrDefault("capacity", 1).longValue();
  }
}
