package io.shmsketch.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;

/** Removes what dead processes and retired sketches left in a directory. */
final class Sweeper {
  private static final Set<Path> PROBING = ConcurrentHashMap.newKeySet();

  private Sweeper() {}

  /** Sweeps the directory of a sketch that is being created or has been retired. */
  static void sweep(Path sketch) {
    sweep(FileNames.directoryOf(sketch), String.valueOf(sketch.getFileName()));
  }

  static void sweepDirectory(Path directory) {
    sweep(directory, "");
  }

  private static void sweep(Path directory, String changing) {
    List<Path> files = new ArrayList<>();
    try (DirectoryStream<Path> leftovers =
        Files.newDirectoryStream(directory, "*.{tmp,del,layer}")) {
      leftovers.forEach(files::add);
    } catch (IOException | DirectoryIteratorException unlistable) {
      return;
    }
    Collections.sort(files); // drafts first, because a draft protects its layers
    for (Path file : files) {
      try {
        sweepFile(file, changing);
      } catch (IOException | OverlappingFileLockException notOurs) {
        // It belongs to another user, or somebody else is sweeping it. It harms nothing by staying.
      }
    }
  }

  private static void sweepFile(Path file, String changing) throws IOException {
    String name = String.valueOf(file.getFileName());
    Matcher temporary = FileNames.TEMPORARY.matcher(name);
    Matcher layer = FileNames.LAYER.matcher(name);
    if (temporary.matches()) {
      if (temporary.group(3).equals(FileNames.GRAVE)) {
        Names.removeGrave(file);
      } else if (!Draft.belongsToThisProcess(HexFormat.fromHexDigitsToLong(temporary.group(2)))) {
        sweepDraft(file, file.resolveSibling(temporary.group(1)));
      }
    } else if (layer.matches()) {
      Path sketch = file.resolveSibling(layer.group(1));
      long fileId = HexFormat.fromHexDigitsToLong(layer.group(2));
      // In this order, because a draft is renamed to the sketch and never back. Layers with no
      // root may be in the middle of a move by hand, so they stay until the name is used again.
      if (!Files.exists(FileNames.temporary(sketch, fileId, FileNames.DRAFT))
          && Names.header(sketch)
              .map(root -> root.identity().fileId() != fileId)
              .orElse(layer.group(1).equals(changing))) {
        Files.deleteIfExists(file);
      }
    }
  }

  private static void sweepDraft(Path draft, Path sketch) throws IOException {
    if (!Files.isRegularFile(draft, LinkOption.NOFOLLOW_LINKS) || !PROBING.add(draft)) {
      return;
    }
    try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
      if (channel.tryLock() != null) {
        Names.settle(sketch);
        Files.deleteIfExists(draft);
      }
    } finally {
      PROBING.remove(draft);
    }
  }
}
