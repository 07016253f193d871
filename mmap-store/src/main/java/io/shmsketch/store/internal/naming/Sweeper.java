package io.shmsketch.store.internal.naming;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.RawPaths;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;

/**
 * Removes the drafts, trash directories and turns that dead processes left in a directory. None of
 * them holds an acknowledged update, except a draft that a claim names, which is published first.
 */
public final class Sweeper {
  /** A sweep reads the whole directory, so each new file pays for this many of its entries. */
  private static final int ENTRIES_PER_DRAFT = 32;

  /** For each large directory, how many more drafts are made before it is swept again. */
  private static final Map<Path, Integer> DRAFTS_UNTIL_SWEEP = new ConcurrentHashMap<>();

  /** Removes a file that is not hidden, if it is a leftover. */
  public interface Leftovers {
    void removeIfUnused(Path file) throws IOException;
  }

  private Sweeper() {}

  /** Sweeps so seldom that making n files in a directory takes time in proportion to n. */
  static void sweepNowAndThen(Path directory) {
    if (DRAFTS_UNTIL_SWEEP.computeIfPresent(directory, (same, left) -> left > 1 ? left - 1 : null)
        == null) {
      sweep(directory, file -> {});
    }
  }

  public static void sweep(Path directory, Leftovers others) {
    int entries = 0;
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
      for (Path file : files) {
        entries++;
        sweepFile(file, others);
      }
    } catch (IOException | DirectoryIteratorException unlistable) {
      return;
    }
    if (entries >= 2 * ENTRIES_PER_DRAFT) {
      DRAFTS_UNTIL_SWEEP.put(directory.toAbsolutePath(), entries / ENTRIES_PER_DRAFT);
    }
  }

  private static void sweepFile(Path file, Leftovers others) {
    String name = RawPaths.nameOf(file);
    try {
      if (name.startsWith(".")) {
        sweepHidden(file, name);
      } else {
        others.removeIfUnused(file);
      }
    } catch (IOException notOurs) {
      // It belongs to another user, or somebody else is sweeping it. It harms nothing by staying.
    }
  }

  private static void sweepHidden(Path file, String name) throws IOException {
    Matcher temporary = FileNames.Hidden.TEMPORARY.matcher(name);
    Matcher turn = FileNames.Hidden.TURN.matcher(name);
    if (temporary.matches()) {
      if (temporary.group(3).equals(FileNames.TRASH)) {
        Trash.remove(file);
      } else {
        sweepDraft(file, FileNames.sibling(file, temporary.group(1)));
      }
    } else if (turn.matches()) {
      if (turn.group(2).equals(FileNames.CREATE)
          && Files.exists(FileNames.sibling(file, turn.group(1)))) {
        Files.deleteIfExists(file); // Its work is done, whether or not its holder is alive.
      } else {
        Turn.removeIfAbandoned(file);
      }
    }
  }

  private static void sweepDraft(Path draft, Path sketch) throws IOException {
    if (!Files.isRegularFile(draft, NOFOLLOW_LINKS)) {
      return;
    }
    try (Descriptor file = Descriptor.open(draft, true)) {
      if (file.tryLock() && !Naming.settle(sketch).equals(Optional.of(draft))) {
        Files.deleteIfExists(draft);
      }
    }
  }
}
