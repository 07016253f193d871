package io.shmsketch.store.internal.handles;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.Uninterruptible;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.LayerFiles;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.store.internal.naming.Turn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Replaces a file by a copy in a newer layout or of another capacity, while processes are updating
 * it. An ordinary replacement copies first, which would lose their last updates, so this one stops
 * the updates first.
 *
 * <ol>
 *   <li>Reserve the space for the copy. A failure or a kill here changes nothing.
 *   <li>Record the request in the header's rebuild word. From now on every writable open carries it
 *       out, so a kill at any later step strands nobody. Release 1 refuses to open such a file.
 *   <li>Freeze the file with a claim that names no draft, so that its writers are refused, and have
 *       the structure stop those that are in the middle of an update. Readers go on.
 *   <li>Copy it, and publish the copy if the file is still frozen by the same claim.
 *   <li>Remove the files that an older layout kept beside it. The sweeper does so after a kill.
 * </ol>
 */
public final class Rebuild {
  /** The request for a rebuild that keeps the capacity. A greater one is a capacity plus this. */
  private static final long SAME_CAPACITY = 1;

  /** Release 1 cannot be stopped in the middle of an update, so it has this long to finish one. */
  private static final long DRAIN_MILLIS = 100;

  private final NamedFile old;
  private final Header header;
  private final Sketch source;

  private Rebuild(NamedFile old, Sketch source) throws IOException {
    this.old = old;
    this.header = old.header();
    this.source = source;
  }

  /** Returns whether a file must be rebuilt before it can be written. */
  static boolean isDue(NamedFile file) throws IOException {
    return file.rebuildRequest() != 0 || file.header().isOutdated();
  }

  /** Tries once to finish the rebuild that is due. The caller then opens the name again. */
  static void finish(Path name) throws IOException {
    attempt(name, 0);
  }

  /**
   * Rebuilds a sketch that holds its keys.
   *
   * @param opener opens it for writing, and restores it first if it is missing
   * @param capacity the new capacity, or nothing to keep it
   */
  public static void resize(Path name, OpenHandles.Opener<Sketch> opener, OptionalLong capacity)
      throws IOException {
    long request = capacity.orElse(0) + SAME_CAPACITY;
    do {
      try (Opened<Sketch> current = opener.open()) {
        requireResizable(name, current.sketch(), capacity);
      }
    } while (!attempt(name, request));
  }

  private static void requireResizable(Path name, Sketch sketch, OptionalLong capacity) {
    Spec<?> spec = (Spec<?>) sketch.spec();
    long wanted = capacity.orElse(spec.parameters().getOrDefault("capacity", 1).longValue());
    if (spec.layout().withCapacity(wanted).isEmpty()) {
      throw new UnsupportedOperationException(
          "%s has type %s, which cannot be resized or compacted; build a new sketch from the original data, and put it in place with replace"
              .formatted(name, spec.typeName()));
    }
    resized(spec, wanted + SAME_CAPACITY);
    // A frequency sketch drops its lightest keys, and one that grows has room for any number.
    if (!(sketch instanceof FrequencySketch) && !spec.layout().grows()) {
      long held = sketch.statistics().count();
      if (held > wanted && capacity.isPresent()) {
        throw new SketchFullException(
            name + " holds " + held + " keys, which is more than a capacity of " + wanted);
      }
    }
  }

  /** Returns whether this call carried out the request, or else any that was pending. */
  private static boolean attempt(Path name, long request) throws IOException {
    try (Turn turn = Turn.take(name);
        NamedFile old = Naming.open(name, true)) {
      boolean pending = isDue(old);
      if (!pending && request == 0) {
        return false; // Whoever had the turn has done it.
      }
      Permissions.requireMayRemove(name);
      MapMode mode = old.header().isOutdated() ? MapMode.CONFINED_READ : MapMode.CONFINED_WRITE;
      try (Opened<Sketch> source = Opened.attach(old, mode, Sketch.class)) {
        long task = pending ? Math.max(old.rebuildRequest(), SAME_CAPACITY) : request;
        return new Rebuild(old, source.sketch()).run(task) && task == request;
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private boolean run(long request) throws IOException {
    Spec<?> wanted = resized((Spec<?>) source.spec(), request);
    long claim = old.claim() == Claims.LIVE ? Claims.newReplacement() : old.claim();
    if (old.claim() == Claims.LIVE && !header.isOutdated() && wanted.layout().grows()) {
      requireRoomForCopy(wanted);
    }
    try (Draft draft = newDraft()) {
      draft.reserve(header.isOutdated() ? source.sizeInBytes() : wanted.sizeInBytes());
      return freeze(request, claim) && copyAndPublish(draft, wanted, claim);
    } catch (SketchFullException outgrownMeanwhile) {
      // A frozen file cannot be thawed, so it is rebuilt as it was.
      try (Draft draft = newDraft()) {
        copyAndPublish(draft, (Spec<?>) source.spec(), claim);
        return false;
      }
    }
  }

  /**
   * The copy of a table that grows can need far more space than its spec says, and a file that is
   * frozen refuses updates until its copy is made. So when space is short, a copy is tried first.
   */
  private void requireRoomForCopy(Spec<?> wanted) throws IOException {
    long free = Descriptor.directoryOf(old.name()).toFile().getUsableSpace();
    if (free < wanted.sizeInBytes() + 2 * source.sizeInBytes()) {
      try (Draft trial = newDraft()) {
        trial.fill(wanted, header.identity(), target -> SketchCopies.copyEntries(source, target));
      } catch (UncheckedIOException e) {
        throw new IOException(old.name() + ": no space left for its copy, so it is unchanged", e);
      }
    }
  }

  private boolean freeze(long request, long claim) throws IOException {
    boolean requested =
        old.withHeaderMapped(
            words ->
                StatusWords.compareAndSet(words, StatusWords.REBUILD, 0, request)
                    || StatusWords.get(words, StatusWords.REBUILD) == request);
    if (!requested || !old.changeClaim(claim)) {
      return false;
    }
    if (old.bytes().version() == 1) {
      Uninterruptible.sleep(DRAIN_MILLIS);
    }
    if (!header.isOutdated()) {
      SketchCopies.freeze(source);
    }
    return true;
  }

  private boolean copyAndPublish(Draft draft, Spec<?> spec, long claim) throws IOException {
    if (header.isOutdated()) {
      draft.copy(source, SketchCopies.beginCopy(source, header.identity()), true);
    } else {
      draft.fill(spec, header.identity(), target -> SketchCopies.copyEntries(source, target));
    }
    if (!Naming.publish(draft, current -> current != null && current.claim() == claim)) {
      return false;
    }
    LayerFiles.removeAllOf(old.name(), Optional.of(header));
    return true;
  }

  private Draft newDraft() throws IOException {
    return Draft.create(old.name(), Permissions.require(old.name()), Claims::newReplacement);
  }

  private static <T extends Sketch> Spec<T> resized(Spec<T> spec, long request) {
    return request == SAME_CAPACITY ? spec : spec.resizedTo(request - SAME_CAPACITY);
  }
}
