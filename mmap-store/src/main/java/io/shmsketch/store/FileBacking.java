package io.shmsketch.store;

import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Spec;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A mapped file as the home of a sketch. Each further layer of a growing sketch is a file of its
 * own, published by a link: growing a file in place would let a stopped process shrink or wipe it
 * later.
 *
 * @param sketch the name that the file has or will have
 * @param file the name that it has now, if that is another
 */
record FileBacking(Mapping mapping, Mapping.Use use, Path sketch, Path file, long fileId)
    implements Backing {

  static Memory map(
      FileChannel channel, long size, Mapping.Use use, Path sketch, Path file, long fileId)
      throws IOException {
    Mapping mapping = new Mapping(channel, size, use);
    return new Memory(mapping.buffers(), new FileBacking(mapping, use, sketch, file, fileId));
  }

  @Override
  public void force(long bytes) throws IOException {
    mapping.force(bytes);
  }

  @Override
  public void release() {
    mapping.release();
  }

  @Override
  public Optional<Memory> layer(int index, Spec<?> spec, boolean create) throws IOException {
    Path layer = FileNames.layer(sketch, fileId, index);
    if (create && !Files.exists(layer)) {
      try (Draft draft = Draft.create(sketch, spec.sizeInBytes(), Mapping.Use.CONFINED_WRITE)) {
        FileAccess.OWNER.grant(draft.path(), Files.exists(file) ? file : sketch);
        draft.build(spec, new FileIdentity(0, fileId, 0), empty -> {});
        draft.linkAs(layer);
      }
      Sweeper.sweep(sketch); // removes the layer again if the sketch was retired meanwhile
    }
    try {
      MappedFile found = MappedFile.open(layer, layer, use);
      if (found.header().identity().fileId() != fileId || !found.header().spec().equals(spec)) {
        found.close();
        throw new SketchFormatException(layer + ": it is not a layer of " + sketch);
      }
      return Optional.of(found.memory());
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }
}
