package io.shmsketch.store.internal.mapping;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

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
    check(name.toAbsolutePath(), new KernelMappings());
  }

  /** Returns this process's mappings of the file that has a name. */
  public static List<MappedFile> mappingsOf(Path name) throws IOException {
    Inode named = namedFile(name).orElse(null);
    return watchesOf(name.toAbsolutePath(), inode -> inode.equals(named)).stream()
        .map(watch -> watch.file.get())
        .filter(Objects::nonNull)
        .toList();
  }

  private static void check(Path name, KernelMappings mappings) {
    try {
      // A file that is first watched after this may have the name by then.
      Set<Inode> lost = watchedAs(name);
      if (lost.isEmpty()) {
        return;
      }
      lost.remove(namedFile(name).orElse(null));
      for (NameWatch watch : watchesOf(name, lost::contains)) {
        watch.followLoss(name, mappings);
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
      Path path = Descriptor.directoryOf(name);
      if (!DIRECTORIES.containsKey(path)) {
        DIRECTORIES.put(path, new Directory(path));
      }
      Objects.requireNonNull(DIRECTORIES.get(path)).add(name, this);
    }
    footprint.whenUnmapped(() -> forget(name));
  }

  private boolean forget(Path name) {
    synchronized (DIRECTORIES) {
      Map<Inode, Set<NameWatch>> files = filesAt(name);
      Set<NameWatch> watches = files.get(inode);
      if (watches == null || !watches.remove(this)) {
        return false;
      }
      if (watches.isEmpty()) {
        files.remove(inode);
      }
      if (files.isEmpty()) {
        Objects.requireNonNull(DIRECTORIES.get(Descriptor.directoryOf(name))).watches.remove(name);
      }
      return true;
    }
  }

  private static Set<Inode> watchedAs(Path name) {
    synchronized (DIRECTORIES) {
      return new HashSet<>(filesAt(name).keySet());
    }
  }

  private static List<NameWatch> watchesOf(Path name, Predicate<Inode> wanted) {
    List<NameWatch> found = new ArrayList<>();
    synchronized (DIRECTORIES) {
      for (Map.Entry<Inode, Set<NameWatch>> file : filesAt(name).entrySet()) {
        if (wanted.test(file.getKey())) {
          found.addAll(file.getValue());
        }
      }
    }
    return found;
  }

  private static Map<Inode, Set<NameWatch>> filesAt(Path name) {
    Directory directory = DIRECTORIES.get(Descriptor.directoryOf(name));
    return directory == null ? Map.of() : directory.watches.getOrDefault(name, Map.of());
  }

  /** The housekeeper's chore for one directory. */
  private static final class Directory implements BooleanSupplier {
    /** File times are coarse, so a second change can hide behind the time of the first. */
    static final int CHECKS_AFTER_CHANGE = 3;

    /** By name and then by file, since a file that is opened again and again has thousands. */
    final Map<Path, Map<Inode, Set<NameWatch>>> watches = new HashMap<>();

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

    void add(Path name, NameWatch watch) {
      Map<Inode, Set<NameWatch>> files = watches.getOrDefault(name, new HashMap<>());
      Set<NameWatch> ofFile = files.getOrDefault(watch.inode, new HashSet<>());
      ofFile.add(watch);
      files.put(watch.inode, ofFile);
      watches.put(name, files);
      checksLeft = CHECKS_AFTER_CHANGE;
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
