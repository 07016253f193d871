package io.shmsketch.store.internal.snapshot;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.store.internal.handles.OpenHandles;
import io.shmsketch.store.internal.handles.Opened;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Inode;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.MappedFile;
import io.shmsketch.store.internal.mapping.NameWatch;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One pass that makes a store durable. Each sketch is opened for the pass alone and unmapped at
 * once, so the pass takes no more mappings for a large store than for a small one.
 */
public final class Checkpoint {
  private static final int MAX_LISTINGS = 8;

  private final Optional<Path> snapshots;
  private final Set<Inode> saved = new HashSet<>();

  /** The file that each name had when it was saved, or null if saving it failed. */
  private final Map<Path, @Nullable Inode> done = new HashMap<>();

  private boolean missedOne;

  private Checkpoint(Optional<Path> snapshots) {
    this.snapshots = snapshots;
  }

  /**
   * Saves every file, and then checks that this covered all that the process holds.
   *
   * @param snapshots where to write snapshots; without it, files are flushed
   */
  public static void run(
      Path directory, Listing files, Optional<Path> snapshots, OpenHandles handles)
      throws IOException {
    Checkpoint pass = new Checkpoint(snapshots);
    Failures failures = new Failures("checkpoint");
    // A handle that is opened after this is not owed a place in the pass.
    Map<Opened<?>, Path> held = handles.all();
    // A sketch that is moved meanwhile is in a later listing, under its new name.
    for (int listing = 0; listing < 2 || (pass.missedOne && listing < MAX_LISTINGS); listing++) {
      pass.missedOne = false;
      for (Path file : files.list()) {
        failures.attempt(file, () -> pass.saveIfNew(file));
      }
    }
    held.forEach((handle, name) -> failures.attempt(name, () -> pass.requireSaved(handle, name)));
    held.values().forEach(name -> handles.forgetRemoved(name, false));
    failures.throwIfAny();
    if (snapshots.isPresent()) {
      Move.finishAll(directory, snapshots.get());
    }
  }

  /** Gives the sketch files of the store. */
  public interface Listing {
    Collection<Path> list() throws IOException;
  }

  private void saveIfNew(Path file) throws IOException {
    Inode earlier = done.get(file);
    if (done.containsKey(file) && (earlier == null || earlier.isAt(file))) {
      return;
    }
    done.put(file, null);
    Inode inode = Inode.at(file).orElse(null);
    save(file);
    if (inode != null && inode.isAt(file)) {
      done.put(file, inode);
    } else {
      done.remove(file);
      saved.remove(inode);
      missedOne = true;
    }
  }

  private void save(Path file) throws IOException {
    Optional<SavedSketch> pair = snapshots.map(directory -> SavedSketch.in(directory, file));
    if (pair.isEmpty() && forceIfSingleWriter(file)) {
      return;
    }
    MapMode mode = pair.isPresent() ? MapMode.CONFINED_READ : MapMode.CONFINED_WRITE;
    try (Opened<Sketch> source = Opened.open(file, mode, Sketch.class, null)) {
      saved.add(source.file().inode()); // A failure after this is reported here, and only once.

      if (pair.isPresent()) {
        pair.get().save(source);
      } else {
        source.sketch().flush();
      }
    } catch (NoSuchFileException e) {
      if (Naming.peek(file).isPresent() && !file.toString().equals(e.getFile())) {
        throw e; // It is not just that the sketch was deleted meanwhile.
      }
    } catch (SketchFormatException e) {
      if (!Opened.isTorn(e) || pair.isEmpty() || !pair.get().restore()) {
        throw e;
      }
    }
  }

  /** Such a file cannot be opened for writing again. Its writer's own handle is flushed later. */
  private static boolean forceIfSingleWriter(Path path) throws IOException {
    try (NamedFile file = Naming.open(path, false)) {
      boolean singleWriter = file.header().spec().isSingleWriter();
      if (singleWriter) {
        file.descriptor().force();
      }
      return singleWriter;
    } catch (NoSuchFileException deletedMeanwhile) {
      return false;
    }
  }

  private void requireSaved(Opened<?> handle, Path name) throws IOException {
    NameWatch.check(name);
    if (handle.file().wasRemovedByHand() && !handle.file().memory().isClosed()) {
      throw new IOException(
          name
              + " was removed while this process had it open; to keep what it held, pass its handle"
              + " to replace, and otherwise close the handle");
    }
    MappedFile file = handle.file();
    if (!handle.sketch().isLive() || saved.contains(file.inode())) {
      return;
    }
    if (file.inode().isAt(name) || Claims.isRebuild(file.claimIfOpen())) {
      save(name); // It was resized during the pass.
      return;
    }
    if (snapshots.isPresent()) {
      throw new IOException(
          name + " was moved out of the store while this process had it open; close its handle");
    }
    handle.sketch().flush();
  }
}
