package io.shmsketch.store.internal.legacy;

import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.type.Header;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.MappedFile;
import io.shmsketch.store.internal.mapping.RawPaths;
import io.shmsketch.store.internal.naming.FileNames;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.BitUtil;

/**
 * The files in which format 1 kept the later layers of a growing filter. Each is a plain Bloom
 * filter named {@code FILE.ID-N.layer}, where ID is the file id of the filter's root and N is the
 * layer's number. They are found by that id, so a root that was renamed still opens whole.
 */
public final class LayerFiles implements MappedFile.OtherFiles {
  private static final String SUFFIX = ".layer";

  /** The parameter that only a root of that layout has. */
  private static final String PACKED_LAYERS = "packed-layers";

  private final Path root;
  private final Header header;

  private LayerFiles(Path root, Header header) {
    this.root = root;
    this.header = header;
  }

  /** Returns the layer files of a sketch, if it is of the kind that has them. */
  public static Optional<LayerFiles> of(Path root, Header header) {
    return header.spec().parameters().containsKey(PACKED_LAYERS)
        ? Optional.of(new LayerFiles(root, header))
        : Optional.empty();
  }

  @Override
  public Optional<Path> startingAt(long offset) throws IOException {
    Map<Integer, Path> files = find();
    int layer = Objects.requireNonNull(header.spec().parameters().get(PACKED_LAYERS)).intValue();
    for (long start = header.length(); files.containsKey(layer); layer++) {
      Path file = files.get(layer);
      if (start == offset) {
        return Optional.of(file);
      }
      try (NamedFile found = NamedFile.open(file, file, false)) {
        start += BitUtil.align(found.header().length() - Header.BYTES, BitUtil.CACHE_LINE_LENGTH);
      }
    }
    throw new SketchFormatException(
        "the file of its layer %d is missing: release 1 kept it beside the sketch as NAME.%016x-%d.layer; put it back there"
            .formatted(layer, header.identity().fileId(), layer));
  }

  /**
   * Removes the layer files of a root that has lost its name, unless they are named after a copy of
   * that root, which still needs them.
   */
  public static void removeAllOf(Path root, Optional<Header> old) throws IOException {
    Optional<LayerFiles> layers = old.flatMap(header -> of(root, header));
    for (Path file : layers.isPresent() ? layers.get().find().values() : List.<Path>of()) {
      Matcher name = matcher(RawPaths.nameOf(file));
      if (name.matches() && rootOf(file, name).filter(Header::isOutdated).isEmpty()) {
        Files.deleteIfExists(file);
      }
    }
  }

  /** Removes a layer file that a killed migration left, which its root now holds. */
  public static void removeIfMigrated(Path file) throws IOException {
    String fileName = RawPaths.nameOf(file);
    if (fileName.endsWith(SUFFIX)) {
      Matcher name = matcher(fileName);
      if (name.matches() && rootOf(file, name).filter(root -> !root.isOutdated()).isPresent()) {
        Files.deleteIfExists(file);
      }
    }
  }

  /** Groups: the root's file name, its file id, and the layer's number. */
  private static Matcher matcher(String fileName) {
    return Name.PATTERN.matcher(fileName);
  }

  /** This is apart because it is slow to compile, and most opens meet no layer file. */
  private static final class Name {
    static final Pattern PATTERN =
        Pattern.compile("(.+)\\.([0-9a-f]{16})-([0-9]{1,2})\\.layer", Pattern.DOTALL);
  }

  /** Returns the header of the sketch that a layer file is named after, if that has its id. */
  private static Optional<Header> rootOf(Path file, Matcher name) throws IOException {
    return Naming.peekHeader(FileNames.sibling(file, name.group(1)))
        .filter(root -> root.identity().fileId() == HexFormat.fromHexDigitsToLong(name.group(2)));
  }

  /**
   * Returns the files by layer. Exports all have the id 0, and a store that was copied by hand can
   * repeat any id, so files that bear the root's own name come before all others.
   */
  private Map<Integer, Path> find() throws IOException {
    Map<Integer, Path> own = new HashMap<>();
    Map<Integer, Path> renamed = new HashMap<>();
    long id = header.identity().fileId();
    String glob = "*." + HexFormat.of().toHexDigits(id) + "-*" + SUFFIX;
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(Descriptor.directoryOf(root), glob)) {
      for (Path file : files) {
        Matcher name = matcher(RawPaths.nameOf(file));
        if (name.matches()) {
          (name.group(1).equals(RawPaths.nameOf(root)) ? own : renamed)
              .put(Integer.parseInt(name.group(3)), file);
        }
      }
    }
    return own.isEmpty() && id != 0 ? renamed : own;
  }
}
