package io.shmsketch.store.internal.mapping;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Notices when a mapped file loses its name. Neither {@code rm} nor {@code mv} tells the processes
 * that use a file. A moved file can go on as it is, but updates to a removed one would vanish with
 * its last mapping, so it is retired.
 *
 * <p>The housekeeper looks at the modification time of each directory, and at the files in it only
 * after that has changed. The kernel's list of this process's mappings then tells a move from a
 * removal. Where there is no such list, both count as a removal.
 */
public final class NameWatch {
  private static final Map<Path, Directory> DIRECTORIES = new HashMap<>();

  /** Weak, so that a handle that was never closed can still be collected. */
  private final WeakReference<MappedFile> file;

  private final Inode inode;
  private final Footprint footprint;

  private NameWatch(MappedFile file, Footprint footprint) {
    this.file = new WeakReference<>(file);
    this.inode = file.inode();
    this.footprint = footprint;
  }

  static void begin(Path name, MappedFile file, Footprint footprint) {
    new NameWatch(file, footprint).watch(name.toAbsolutePath());
  }

  /** Checks now the files that this process opened by a name. */
  public static void check(Path name) {
    Path absolute = name.toAbsolutePath();
    if (!watchesOf(absolute).isEmpty()) {
      check(absolute, new KernelMappings());
    }
  }

  /** Returns the files that this process has open by a name. */
  public static List<MappedFile> filesOf(Path name) {
    return watchesOf(name.toAbsolutePath()).stream()
        .map(watch -> watch.file.get())
        .filter(Objects::nonNull)
        .toList();
  }

  private static void check(Path name, KernelMappings mappings) {
    try {
      List<NameWatch> watches = watchesOf(name);
      Optional<Inode> named = watches.isEmpty() ? Optional.empty() : namedFile(name);
      for (NameWatch watch : watches) {
        if (!named.equals(Optional.of(watch.inode))) {
          watch.followLoss(name, mappings);
        }
      }
    } catch (IOException cannotTell) {
      // The directory may have become unreadable, which takes no name away.
    }
  }

  private static Optional<Inode> namedFile(Path name) throws IOException {
    return Files.isDirectory(name) ? Optional.empty() : Inode.at(name);
  }

  private void followLoss(Path name, KernelMappings mappings) {
    MappedFile open = file.get();
    boolean live = open != null && Claims.isInUse(open.claimIfOpen());
    Optional<Path> movedTo = live ? mappings.nameOf(inode) : Optional.empty();
    if (!forget(name)) {
      return; // Another thread is doing the same.
    }
    if (movedTo.isPresent()) {
      watch(movedTo.get());
      return;
    }
    footprint.lostName();
    if (open != null) {
      open.lostName();
    }
    if (live && open != null && open.wasRemovedByHand() && !open.memory().isReadOnly()) {
      Housekeeper.warn(name + " was removed while it was in use, so updates to it now fail");
    }
  }

  private void watch(Path name) {
    MappedFile open = file.get();
    if (open != null) {
      open.setName(name);
    }
    synchronized (DIRECTORIES) {
      Directory directory =
          DIRECTORIES.computeIfAbsent(Descriptor.directoryOf(name), Directory::new);
      directory.watches.computeIfAbsent(name, unwatched -> new HashSet<>()).add(this);
      directory.checksLeft = Directory.CHECKS_AFTER_CHANGE;
    }
    footprint.whenUnmapped(() -> forget(name));
  }

  private boolean forget(Path name) {
    synchronized (DIRECTORIES) {
      Directory directory = DIRECTORIES.get(Descriptor.directoryOf(name));
      Set<NameWatch> watches = directory == null ? null : directory.watches.get(name);
      if (directory == null || watches == null || !watches.remove(this)) {
        return false;
      }
      if (watches.isEmpty()) {
        directory.watches.remove(name);
      }
      return true;
    }
  }

  private static List<NameWatch> watchesOf(Path name) {
    synchronized (DIRECTORIES) {
      Directory directory = DIRECTORIES.get(Descriptor.directoryOf(name));
      return directory == null
          ? List.of()
          : List.copyOf(directory.watches.getOrDefault(name, Set.of()));
    }
  }

  /** The housekeeper's chore for one directory. */
  private static final class Directory implements BooleanSupplier {
    /** File times are coarse, so a second change can hide behind the time of the first. */
    static final int CHECKS_AFTER_CHANGE = 3;

    final Map<Path, Set<NameWatch>> watches = new HashMap<>();
    int checksLeft;

    private final Path path;

    /** Unlike a path, this gives its time without making garbage. */
    private final File file;

    private long modified;

    Directory(Path path) {
      this.path = path;
      this.file = path.toFile();
      Housekeeper.repeat(this);
    }

    @Override
    public boolean getAsBoolean() {
      long now = file.lastModified(); // This is 0 if the directory is gone.
      List<Path> names;
      synchronized (DIRECTORIES) {
        if (watches.isEmpty()) {
          DIRECTORIES.remove(path);
          return false;
        }
        if (now != modified || now == 0) {
          modified = now;
          checksLeft = CHECKS_AFTER_CHANGE;
        }
        if (checksLeft == 0) {
          return true;
        }
        checksLeft--;
        names = List.copyOf(watches.keySet());
      }
      KernelMappings mappings = new KernelMappings();
      names.forEach(name -> check(name, mappings));
      return true;
    }
  }
}
